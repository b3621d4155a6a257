"""Everything that needs bpy: operators, panels, rig binding, baking and rendering."""

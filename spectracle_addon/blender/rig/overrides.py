"""Making a linked character's shape keys animatable."""

from ...refusal import Refusal
from .character import Character


def make_editable(character: Character) -> None:
    """Override the mesh data that Blender leaves linked when it overrides a character."""
    for member in character.members:
        if member.library:
            raise Refusal(
                f"{member.name} is linked from another file, so it cannot be animated. "
                "Select it and choose Object > Library Override > Make."
            )
    for mesh in character.meshes:
        if mesh.data.library:
            mesh.data = mesh.data.override_create(remap_local_usages=True)
        for block in (mesh, mesh.data, character.armature):
            if block and block.override_library:
                block.override_library.is_system_override = False

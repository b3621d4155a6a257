"""The simulator, training and the study. Not part of the Blender extension."""

"""Spectracle: face capture for Blender from cameras on glasses, a webcam or a phone."""

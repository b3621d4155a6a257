"""Spectracle: face capture for Blender from cameras on glasses, a webcam or a phone."""


def register() -> None:
    """Enable the add-on. Blender calls this; nothing else here needs bpy."""
    from .blender import registration
    from .cli import main

    registration.register(main)


def unregister() -> None:
    from .blender import registration

    registration.unregister()

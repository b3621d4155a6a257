"""The webcam's 468-vertex surface as an object, lined up with the footage through a camera."""


def register() -> None:
    from . import controls

    controls.register()


def unregister() -> None:
    from . import controls

    controls.unregister()

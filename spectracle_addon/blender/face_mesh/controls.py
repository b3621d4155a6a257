"""The face mesh's operators and panel. Enabling the add-on loads neither numpy nor OpenCV."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import bpy

from ..live import status
from ..ui.drawing import Section, paragraph
from ..ui.operator import InBackground, Operator

if TYPE_CHECKING:
    from ...capture.live.wire import Reading

LIVE = "spectracle_live_mesh"
"""The custom property of a mesh that follows the live camera."""


class SPECTRACLE_OT_add_live_mesh(Operator):
    """Add a face mesh that follows the webcam during live capture, and a camera that sees it"""

    bl_idname = "spectracle.add_live_mesh"
    bl_label = "Add Live Mesh"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.unless(status.now.session, "Stop the capture first")

    def act(self, context: Any) -> str:
        from .objects import add_face_mesh

        add_face_mesh(context.scene, "Live Face Mesh")[LIVE] = True
        return "Added a live mesh. Press Start, with a webcam as the source."


class SPECTRACLE_OT_bake_mesh(InBackground, Operator):
    """Track the file's face as an animated mesh, in front of a camera that shows the footage"""

    bl_idname = "spectracle.bake_mesh"
    bl_label = "Bake Mesh"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.unless(context.scene.spectracle.source != "FILE", "Choose a file as the source")

    def act(self, context: Any) -> None:
        import numpy as np

        from ..baking.media import video_in
        from ..live.session import scene_finder
        from ..live.tasks import run_task
        from ..ui.choices import start_frame
        from ..ui.source import source_from
        from .baked import bake_surface

        source, scratch = source_from(context.scene.spectracle), TemporaryDirectory()
        output, name = Path(scratch.name, "surface.npz"), f"{Path(source.inputs[0]).stem} Mesh"

        find_scene = scene_finder(context.scene)

        def finish(_: None) -> str:
            scene = find_scene()
            with np.load(output) as track:
                baked = bake_surface(
                    scene, name, track, start_frame(scene), video_in(source.inputs)
                )
            return f"Baked {baked.name}. Look through the camera to see it on the footage."

        job = "capture.surface:track_surface"
        arguments = {"source": source.to_json(), "output": str(output)}
        run_task("Tracking the mesh", job, arguments, finish, self.wait, scratch)


class SPECTRACLE_PT_face_mesh(Section):
    bl_label = "Face Mesh"

    def draw(self, context: Any) -> None:
        layout = self.form()
        paragraph(layout, context, "The face's own surface, to paint on or to attach objects to.")
        row = layout.row(align=True)
        row.operator(SPECTRACLE_OT_add_live_mesh.bl_idname, icon="MESH_MONKEY")
        row.operator(SPECTRACLE_OT_bake_mesh.bl_idname, icon="ACTION")


CLASSES = (SPECTRACLE_OT_add_live_mesh, SPECTRACLE_OT_bake_mesh, SPECTRACLE_PT_face_mesh)


def register() -> None:
    for blender_class in CLASSES:
        bpy.utils.register_class(blender_class)
    status.listeners.append(_follow)
    status.wants_landmarks.append(_is_wanted)


def unregister() -> None:
    status.wants_landmarks.remove(_is_wanted)
    status.listeners.remove(_follow)
    for blender_class in reversed(CLASSES):
        bpy.utils.unregister_class(blender_class)


def _live_meshes() -> list[Any]:
    scene: Any = bpy.context.scene
    return [candidate for candidate in scene.objects if candidate.get(LIVE)]


def _is_wanted() -> bool:
    return bool(_live_meshes())


def _follow(reading: "Reading") -> None:
    if reading.landmarks is not None:
        from .live import follow

        follow(bpy.context.scene, _live_meshes(), reading.landmarks, reading.size)

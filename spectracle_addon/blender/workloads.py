"""What the benchmarks need Blender to do. Each of these replaces the open file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from .. import assets
from ..face.shapes import NAMES
from ..face.take import Take
from . import registration
from .files import open_rig
from .live.actions import start_capture
from .live.session import Session
from .live.status import now
from .rig.binding import Rig
from .rig.character import Character
from .rig.matching import match


def shipped_rig(fps: float) -> tuple[Any, Rig]:
    """Return a scene with the shipped head, and its rig."""
    scene = open_rig(assets.RIG, fps)
    character = Character.of(scene.objects[assets.RIG_OBJECT], scene)
    return scene, Rig(character, match(character))


def insert_one_by_one(take: Take, rig: Rig) -> None:
    """Key a row on each frame with `keyframe_insert`, as a script usually does."""
    blocks = rig.character.root.data.shape_keys.key_blocks
    for frame, weights in enumerate(take.weights.tolist(), 1):
        for name, weight in zip(NAMES, weights, strict=True):
            blocks[name].value = weight
            blocks[name].keyframe_insert("value", frame=frame)


@contextmanager
def live_on_five_meshes(**settings: Any) -> Iterator[Session]:
    """Run live capture with these panel settings, on five copies of the head and three bones."""
    enabled = hasattr(bpy.types.Scene, "spectracle")
    if not enabled:
        registration.register(lambda _arguments: 0)
    try:
        scene, rig = shipped_rig(30)
        scene.spectracle.character = _add_skeleton(scene, rig.character.root)
        for name, value in settings.items():
            setattr(scene.spectracle, name, value)
        session = start_capture(scene)
        try:
            yield session
        finally:
            for activity in now.activities:
                activity.abandon()
    finally:
        if not enabled:
            registration.unregister()


def _add_skeleton(scene: Any, head: Any) -> Any:
    context: Any = bpy.context
    skeleton: Any = bpy.data.objects.new("Skeleton", bpy.data.armatures.new("Skeleton"))
    scene.collection.objects.link(skeleton)
    context.view_layer.objects.active = skeleton
    bpy.ops.object.mode_set(mode="EDIT")
    for name in ("Head", "LeftEye", "RightEye"):
        skeleton.data.edit_bones.new(name).tail.z = 0.1
    bpy.ops.object.mode_set(mode="OBJECT")
    head.parent = skeleton
    for _ in range(4):
        part = head.copy()
        part.data = head.data.copy()
        scene.collection.objects.link(part)
    return skeleton

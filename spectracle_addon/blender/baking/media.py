"""Bringing the footage's sound and picture into the scene, in step with a baked take."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from math import pi
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ..rig.character import Character
from ..versions import new_curves, sequencer_strips, sequencing, trim_strip
from .bake import Baked, frame_rate
from .curves import write_keys
from .layers import MARK


def video_in(inputs: Sequence[str]) -> Path | None:
    """Return the first input if it is a video file that Blender can play."""
    path = Path(inputs[0])
    known = path.suffix.lower() in bpy.path.extensions_movie  # type: ignore[attr-defined]
    return path.resolve() if known and path.is_file() else None


def add_sound(video: Path, scene: Any, baked: Baked) -> None:
    """Add the video's sound, if it has any, and mute that of the takes which this one replaces."""
    _, sounds = _import(video, scene, round(baked.origin))
    for strip in sequencer_strips(scene):
        strip.mute |= MARK in strip
    for strip in sounds:
        strip[MARK] = True
        trim_strip(strip, baked.first, baked.last)
        scene.sync_mode = "AUDIO_SYNC"


def add_reference(video: Path, scene: Any, baked: Baked, character: Character) -> None:
    """Stand the video beside the character, as an image that only the viewport shows."""
    rate, _ = _import(video, scene, baked.first, sound=False)
    if not rate:
        return
    screen: Any = bpy.data.objects.new(f"{baked.name} Footage", None)
    screen.empty_display_type = "IMAGE"
    screen.data = bpy.data.images.load(str(video), check_existing=True)
    scene.collection.objects.link(screen)
    parts = character.meshes or [character.root]
    corners = np.array([m.matrix_world @ Vector(at) for m in parts for at in m.bound_box])
    low, high = corners.min(axis=0), corners.max(axis=0)
    screen.empty_display_size = size = min(high[0] - low[0], (high[2] - low[2]) / 2) * 2 or 1
    screen.location = high[0] + size * 0.6, (low[1] + high[1]) / 2, high[2] - size / 2
    screen.rotation_euler.x = pi / 2

    # Blender shows one picture a frame. A keyed offset keeps time when the two rates differ.
    user = screen.image_user
    user.frame_start, user.frame_duration = baked.first, baked.last - baked.first + 1
    user.use_auto_refresh = True
    frames = np.arange(baked.first, baked.last + 1, dtype=np.float64)
    pictures = np.round((frames - baked.origin) * rate / frame_rate(scene))
    curve = new_curves(screen, bpy.data.actions.new(screen.name)).new("image_user.frame_offset")
    write_keys(curve, frames, pictures - (frames - baked.first))


def _import(video: Path, scene: Any, frame: int, *, sound: bool = True) -> tuple[float, list[Any]]:
    """Import a video, and return its frame rate (0 if unreadable) and its sound strips.

    Only Blender's own operator allows for sound that starts before or after the picture.
    """
    strips = sequencer_strips(scene)
    earlier = {strip.name for strip in strips}
    with _sequencer(scene), suppress(RuntimeError):
        bpy.ops.sequencer.movie_strip_add(
            filepath=str(video),
            frame_start=frame,
            channel=max((strip.channel for strip in strips), default=0) + 1,
            sound=sound and bpy.app.build_options.audaspace,
            use_framerate=False,
            set_view_transform=False,
        )
    rate = 0.0
    for strip in [strip for strip in strips if strip.name not in earlier and strip.type == "MOVIE"]:
        rate = strip.fps
        strips.remove(strip)  # It would take the scene's place in renders.
    return rate, [strip for strip in strips if strip.name not in earlier]


@contextmanager
def _sequencer(scene: Any) -> Iterator[None]:
    """Borrow an area as a sequencer, without proxy files being built beside the footage."""
    context: Any = bpy.context
    window = context.window or context.window_manager.windows[0]
    area, preferences = window.screen.areas[0], context.preferences
    earlier = area.ui_type, preferences.system.sequencer_proxy_setup, preferences.is_dirty
    area.ui_type, preferences.system.sequencer_proxy_setup = "SEQUENCE_EDITOR", "MANUAL"
    try:
        with sequencing(window.workspace, scene), context.temp_override(window=window, area=area):
            yield
    finally:
        area.ui_type, preferences.system.sequencer_proxy_setup, preferences.is_dirty = earlier

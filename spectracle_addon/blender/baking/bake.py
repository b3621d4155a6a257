"""Keying a take onto a rig, as a new action at the scene's frame rate."""

import math
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ...arrays import Floats
from ...face.adjust import Adjustment
from ...face.resampling import resample
from ...face.smoothing import smooth_offline
from ...face.take import Take
from ...refusal import Refusal
from ..rig.binding import Channel, Rig
from ..versions import SLOTTED, active_curves, new_curves, set_group
from .curves import copy_curve, splice, write_keys
from .layers import MARK, make_room
from .reduction import needed_keys
from .regions import ALL_REGIONS, HEAD, shapes_in

LAST_FRAME = 1_048_574
"""The end of Blender's timeline."""
LATE_FRAMES = 100


@dataclass(frozen=True)
class Options:
    name: str = "Take"
    start: int | None = None
    """The frame of the take's beginning. None is the scene's first."""
    trim: tuple[float, float] = (0.0, 0.0)
    """Seconds to cut from the beginning and from the end."""
    smoothing: float = 0.0
    """0..1, without lag."""
    tolerance: float = 0.0
    """How far key reduction may move a value. 0 keys every frame."""
    regions: frozenset[str] = ALL_REGIONS
    frames: tuple[int, int] | None = None
    """The only frames to replace."""
    adjustment: Adjustment = field(default_factory=Adjustment)

    @property
    def replaces_all(self) -> bool:
        """Whether this is a new performance, rather than a patch on the last one."""
        return self.frames is None and self.regions | {HEAD} == ALL_REGIONS


@dataclass(frozen=True)
class Baked:
    name: str
    """The new action's name."""
    first: int
    last: int
    zero: float
    """The frame on which the take's time 0 falls."""
    origin: float
    """The frame of the take's first sample, whether or not it was trimmed away."""
    curves: int
    keys: int

    def summary(self) -> str:
        curves = f"{self.curves} curve{'s' * (self.curves != 1)}"
        text = f'Baked "{self.name}": {curves}, frames {self.first} to {self.last}.'
        if self.origin - self.first > LATE_FRAMES:
            text += f" Its times begin late, on frame {self.origin:.0f}: trim it to begin sooner."
        return text


def frame_rate(scene: Any) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def bake(take: Take, rig: Rig, scene: Any, options: Options) -> Baked:
    """Make a new action from the take. It keeps whatever the last one did that the take does not.

    The scene's range grows to hold it, and every earlier action stays in the file.
    """
    rig.check()
    if not take.known.any():
        raise Refusal(f"{options.name} shows no face in any frame. Check the camera's aim.")
    start = scene.frame_start if options.start is None else options.start
    zero = start - options.trim[0] * frame_rate(scene)
    frames = _frames(take, start, frame_rate(scene), options)
    if options.smoothing:
        take = smooth_offline(take, options.smoothing)
    posed = options.adjustment.take(resample(take, (frames - zero) / frame_rate(scene)))

    shapes = shapes_in(options.regions) & ~np.isnan(posed.weights).all(axis=0)
    head = None if posed.head is None or np.isnan(posed.head[:, 3:]).any() else posed.head
    wanted = rig.fed_by(shapes, head=head is not None and HEAD in options.regions)
    if not wanted.any():
        raise Refusal(
            f"{options.name} moves nothing that {rig.character.name} has in the chosen regions. "
            "Choose more regions, or check the mapping."
        )
    values = rig.values(np.nan_to_num(posed.weights), head).T
    by_owner: dict[Any, dict[Channel, Floats]] = {}
    for column in np.flatnonzero(wanted):
        channel = rig.channels[column]
        by_owner.setdefault(channel.owner, {})[channel] = values[column]

    first, last = int(frames[0]), int(frames[-1])
    scene.frame_start = min(scene.frame_start, max(first, 0))
    scene.frame_end = max(scene.frame_end, last)
    actions: list[Any] = []
    keys = 0
    for owner, columns in by_owner.items():
        if not (SLOTTED and actions):
            actions.append(_new_action(f"{options.name} {owner.name}" if actions else options.name))
        if owner.animation_data:
            owner.animation_data.use_tweak_mode = False
        if any(channel.group for channel in columns):
            make_room(owner, min(scene.frame_start, first), scene.frame_end)
        keys += _write(owner, actions[-1], frames, columns, options)
    origin = zero + float(take.times[0]) * frame_rate(scene)
    return Baked(actions[0].name, first, last, zero, origin, int(wanted.sum()), keys)


def _frames(take: Take, start: int, rate: float, options: Options) -> Floats:
    seconds = float(take.times[-1]) - sum(options.trim)
    if seconds < 0:
        raise Refusal(f"{options.name} lasts only {take.times[-1]:.2f} s. Trim less of it.")
    first, last = start, start + math.floor(seconds * rate + 0.5)
    if options.frames:
        first, last = max(first, options.frames[0]), min(last, options.frames[1])
        if first > last:
            raise Refusal(
                f"{options.name} has no frame from {options.frames[0]} to {options.frames[1]}. "
                "Change the range or the start frame."
            )
    if max(last, -first) > LAST_FRAME:
        raise Refusal(
            f"{options.name} would run past frame {LAST_FRAME:,}, where Blender's timeline ends. "
            "Trim it, or check its times and the start frame."
        )
    return np.arange(first, last + 1, dtype=np.float64)


def _new_action(name: str) -> Any:
    action = bpy.data.actions.new(name)
    action.use_fake_user = True
    action[MARK] = True
    return action


def _write(
    owner: Any, action: Any, frames: Floats, columns: dict[Channel, Floats], options: Options
) -> int:
    earlier = {(curve.data_path, curve.array_index): curve for curve in active_curves(owner)}
    replaced = owner.animation_data and owner.animation_data.action
    if replaced and not replaced.library:
        replaced.use_fake_user = True  # With no user left, saving would drop it.
    curves = new_curves(owner, action)
    keys = 0
    for channel, values in columns.items():
        curve = curves.new(channel.path, index=channel.index or 0)
        if channel.group:
            set_group(curve, owner, channel.group)
        old = earlier.pop((channel.path, channel.index or 0), None)
        keep = needed_keys(values, options.tolerance) if options.tolerance else slice(None)
        if options.frames:
            splice(old, curve, frames[keep], values[keep], channel.rest)
        else:
            write_keys(curve, frames[keep], values[keep])
        keys += len(curve.keyframe_points)
    for (path, index), old in earlier.items():
        curve = curves.new(path, index=index)
        copy_curve(old, curve)
        if old.group:
            set_group(curve, owner, old.group.name)
    return keys

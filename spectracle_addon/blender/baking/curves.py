"""Writing, copying and splicing F-curves, a whole array at a time."""

import math
from typing import Any

import numpy as np

from ...arrays import Flags, Floats
from .reduction import needed_keys

_LINEAR, _FREE = 1, 0
_KEY_FIELDS = {
    **dict.fromkeys(("co", "handle_left", "handle_right"), (np.float32, 2)),
    **dict.fromkeys(("amplitude", "back", "period"), (np.float32, 1)),
    **dict.fromkeys(
        ("interpolation", "easing", "type", "handle_left_type", "handle_right_type"), (np.int32, 1)
    ),
}
_UNSEEN = 1e-5

Keys = dict[str, Any]
"""Every field of a curve's keyframes, as arrays with a row for each."""


def write_keys(curve: Any, frames: Floats, values: Floats) -> None:
    """Fill an empty curve with keys joined by straight lines."""
    points = curve.keyframe_points
    points.add(len(frames))
    points.foreach_set("co", np.column_stack([frames, values]).astype(np.float32).ravel())
    points.foreach_set("interpolation", np.full(len(frames), _LINEAR, np.int32))
    curve.update()


def copy_curve(old: Any, new: Any) -> None:
    _set_keys(new, _get_keys(old))
    new.extrapolation, new.auto_smoothing, new.mute = (
        old.extrapolation,
        old.auto_smoothing,
        old.mute,
    )
    for modifier in old.modifiers:
        copy = new.modifiers.new(modifier.type)
        for field in modifier.bl_rna.properties:
            if not field.is_readonly:
                setattr(copy, field.identifier, getattr(modifier, field.identifier))


def splice(old: Any | None, new: Any, frames: Floats, values: Floats, rest: float) -> None:
    """Fill an empty curve with these keys, and with `old` as it plays before and after them."""
    before, after = frames[0] - 1, frames[-1] + 1
    if old is None or not old.keyframe_points:
        write_keys(new, np.r_[before, frames, after], np.r_[rest, values, rest])
        return
    keys = _get_keys(old)
    times = keys["co"][:, 0]
    earlier, later = times < before, times > after
    # The segments that the new keys cut into lose their far end, so they are traced instead.
    lead = _trace(old, math.floor(times[earlier].max()) + 1 if earlier.any() else before, before)
    tail = _trace(old, after, math.ceil(times[later].min()) - 1 if later.any() else after)
    write_keys(new, np.r_[lead[0], frames, tail[0]], np.r_[lead[1], values, tail[1]])
    _freeze_ends(keys, earlier, later)
    middle = _get_keys(new)
    new.keyframe_points.clear()
    new.auto_smoothing = old.auto_smoothing
    _set_keys(
        new,
        {name: np.concatenate([k[earlier], middle[name], k[later]]) for name, k in keys.items()},
    )


def _trace(curve: Any, first: float, last: float) -> tuple[Floats, Floats]:
    frames = np.arange(first, last + 1, dtype=np.float64)
    values = np.array([curve.evaluate(frame) for frame in frames.tolist()])
    keep = needed_keys(values, _UNSEEN)
    return frames[keep], values[keep]


def _freeze_ends(keys: Keys, earlier: Flags, later: Flags) -> None:
    """Stop automatic handles next to the cut from turning toward their new neighbours."""
    ends = [*np.flatnonzero(earlier)[-1:], *np.flatnonzero(later)[:1]]
    keys["handle_left_type"][ends] = keys["handle_right_type"][ends] = _FREE


def _get_keys(curve: Any) -> Keys:
    points = curve.keyframe_points
    keys = {name: np.empty((len(points), n), kind) for name, (kind, n) in _KEY_FIELDS.items()}
    for name, rows in keys.items():
        points.foreach_get(name, rows.ravel())
    return keys


def _set_keys(curve: Any, keys: Keys) -> None:
    curve.keyframe_points.add(len(keys["co"]))
    for name, rows in keys.items():
        curve.keyframe_points.foreach_set(name, rows.ravel())
    curve.update()

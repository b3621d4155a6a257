"""Reading a character's active action back as a take."""

from typing import Any

import numpy as np

from ...arrays import Floats
from ...face.shapes import COUNT
from ...face.take import HEAD_SIZE, Take
from ...refusal import Refusal
from ..rig.binding import Channel, Joint, Rig, curves_of
from .bake import frame_rate
from .layers import holds_take


def unbake(rig: Rig, scene: Any) -> Take:
    """Return a sample for each keyed frame. A shape that no curve animates is unknown."""
    # A body's own head motion is no part of a take.
    curves = curves_of([each for each in rig.channels if not each.group or holds_take(each.owner)])
    if not curves:
        raise Refusal(f"{rig.character.name} has no face animation. Bake or record a take first.")
    ends = np.array([curve.range() for curve in curves.values()])
    frames = np.arange(np.floor(ends.min()), np.ceil(ends.max()) + 1)

    def played(channel: Channel) -> list[float]:
        return list(map(curves[channel].evaluate, frames.tolist()))

    weights = np.full((len(frames), COUNT), np.nan)
    head = None
    for joint in rig.joints:
        if all(channel in curves for channel in joint.channels):
            rows = zip(*map(played, joint.channels), strict=True)
            rotations = [joint.rotation(list(row)) for row in rows]
            if joint.is_head:
                head = _head_poses(joint, np.array(rotations))
                continue
            turned = np.array([rotation.to_exponential_map() for rotation in rotations])
            for shape in np.flatnonzero(joint.turns.any(axis=1)):
                turn = joint.turns[shape]
                weights[:, shape] = turned @ turn / (turn @ turn)
    keyed = np.array([channel in curves for channel in rig.channels[: rig.matrix.shape[1]]], bool)
    # A shape is read from the slider of which it has the largest share.
    sizes = np.abs(rig.matrix)
    share = keyed * sizes / np.maximum(sizes.sum(axis=0), 1e-12)
    share *= sizes > sizes.max(axis=1, initial=0, keepdims=True) * 1e-3
    for shape in np.flatnonzero(share.any(axis=1)):
        best = int(np.argmax(share[shape]))
        weights[:, shape] = np.array(played(rig.channels[best])) / rig.matrix[shape, best]
    times = (frames - frames[0]) / frame_rate(scene)
    return Take(times, np.clip(weights, 0, 1).astype(np.float32), head)


def _head_poses(joint: Joint, quaternions: Floats) -> Floats:
    poses = np.zeros((len(quaternions), HEAD_SIZE))
    poses[:, 3], poses[:, 4:] = quaternions[:, 0], quaternions[:, 1:] @ joint.axes
    return poses

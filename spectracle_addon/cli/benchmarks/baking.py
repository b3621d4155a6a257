"""Baking, beside Blender's own `keyframe_insert`."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...blender import workloads
from ...blender.baking.bake import Options, bake
from ...face.rotation import from_angles, head_pose
from ...face.shapes import COUNT
from ...face.take import Take
from .timing import Timing, best_of

RATE = 60
PEER_FRAMES = 1200
"""`keyframe_insert` slows as a curve grows, and needs minutes for the full length."""


def run() -> Iterator[Timing]:
    _, rig = workloads.shipped_rig(RATE)
    short = waves(PEER_FRAMES)
    peer = best_of(partial(workloads.insert_one_by_one, short, rig), 1)
    yield Timing(f"Bake 52 x {PEER_FRAMES:,}", _baking(short), "keyframe_insert", peer)
    yield Timing("Bake 52 x 7,200", _baking(waves(7200)))
    yield Timing("Bake 52 x 7,200, reducing keys to 0.01", _baking(waves(7200), tolerance=0.01))
    yield Timing("Bake an hour at 60 fps", _baking(waves(3600 * RATE), repeats=1))


def waves(frames: int) -> Take:
    """Return a take in which every shape and the head keep moving."""
    times = np.arange(frames) / RATE
    swings = np.sin(times[:, None] * np.linspace(1, 9, COUNT), dtype=np.float32)
    return Take(times, 0.5 + swings / 2, head_pose(from_angles(swings[:, :3] / 3)))


def _baking(take: Take, tolerance: float = 0.0, repeats: int = 3) -> float:
    scene, rig = workloads.shipped_rig(RATE)
    return best_of(partial(bake, take, rig, scene, Options(tolerance=tolerance)), repeats)

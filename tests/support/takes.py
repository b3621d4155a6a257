"""Small takes with every kind of content, and a comparison of two."""

import numpy as np

from spectracle_addon.face.rotation import from_angles, head_pose
from spectracle_addon.face.shapes import COUNT
from spectracle_addon.face.take import Take


def random_take(seed=0, rows=40, fps=30.0, *, head=False):
    random = np.random.default_rng(seed)
    poses = head_pose(from_angles(random.uniform(-0.7, 0.7, (rows, 3)))) if head else None
    return Take(np.arange(rows) / fps, random.random((rows, COUNT), np.float32), poses)


def assert_same(take, expected, tolerance=1e-4):
    np.testing.assert_allclose(take.times, expected.times, atol=1e-4, rtol=0)
    np.testing.assert_allclose(take.weights, expected.weights, atol=tolerance, rtol=0)

import cv2
import numpy as np

from spectracle_addon.face.resampling import resample
from spectracle_addon.face.rotation import from_angles, from_matrix, head_pose, to_angles
from spectracle_addon.face.take import Take


def gappy():
    weights = np.tile(np.float32([0, np.nan, 1, 0.5])[:, None], 52)
    weights[:, 51] = np.nan
    weights[1, 0] = 0.9
    return Take(np.array([0.0, 1, 4, 5]), weights, clock=np.array([100.0, 101, 104, 105]))


def test_each_column_is_linear_between_its_own_known_values():
    take = resample(gappy(), np.array([-1, 1, 4.5, 9]))
    np.testing.assert_allclose(take.weights[:, 0], [0, 0.9, 0.75, 0.5])
    np.testing.assert_allclose(take.weights[:, 1], [0, 0.25, 0.75, 0.5])
    assert np.isnan(take.weights[:, 51]).all()
    np.testing.assert_allclose(take.clock, [99, 101, 104.5, 109])


def test_a_time_far_from_any_known_value_is_unknown():
    take = resample(gappy(), np.array([0.05, 2.5, 5.2]), max_gap=0.1)
    assert take.known.tolist() == [True, False, False]


def test_the_head_turns_the_short_way():
    quaternions = from_angles(np.array([[0.2, 0, 0], [0.6, 0, 0]])) * [[1], [-1]]
    take = Take(np.array([0.0, 1]), np.zeros((2, 52), np.float32), head_pose(quaternions))
    np.testing.assert_allclose(to_angles(resample(take, [0.5]).head[0, 3:]), [0.4, 0, 0], atol=1e-9)


def test_angles_agree_with_matrices():
    yaw, pitch, roll = angles = np.array([0.5, -0.3, 0.2])
    z, x, y = (cv2.Rodrigues(np.array(v))[0] for v in ([0, 0, yaw], [pitch, 0, 0], [0, roll, 0]))
    vector = cv2.Rodrigues(z @ x @ y)[0].ravel()
    half = np.linalg.norm(vector) / 2
    expected = [np.cos(half), *(vector * np.sin(half) / (2 * half))]
    np.testing.assert_allclose(from_angles(angles), expected)
    np.testing.assert_allclose(from_matrix(z @ x @ y), expected)
    np.testing.assert_allclose(to_angles(np.array(expected)), angles)

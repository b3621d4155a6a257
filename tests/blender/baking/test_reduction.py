import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spectracle_addon.blender.baking.reduction import needed_keys


@given(st.lists(st.floats(0, 1), min_size=1, max_size=400), st.floats(0, 0.3))
def test_no_value_moves_by_more_than_the_tolerance(values, tolerance):
    values = np.array(values)
    kept = np.flatnonzero(needed_keys(values, tolerance))
    assert np.abs(np.interp(np.arange(len(values)), kept, values[kept]) - values).max() <= tolerance


def test_only_the_corners_of_straight_lines_are_kept():
    values = np.interp(np.arange(101), [0, 40, 43, 46, 100], [0, 0, 1, 0, 0])
    assert np.flatnonzero(needed_keys(values, 0.01)).tolist() == [0, 40, 43, 46, 100]

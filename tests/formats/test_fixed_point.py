import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spectracle_addon.formats.fixed_point import cut_out


@given(
    rows=st.lists(st.lists(st.floats(0, 9), min_size=4, max_size=4), min_size=1, max_size=5),
    decimals=st.integers(1, 14),
    start=st.integers(0, 1),
)
def test_the_values_are_those_that_python_reads(rows, decimals, start):
    cells = [[f"{abs(value):.{decimals}f}" for value in row] for row in rows]
    rest, values = cut_out([";".join(row) for row in cells], ";", range(start, 3))
    assert rest == [";".join(row[:start] + row[3:]) for row in cells]
    np.testing.assert_array_equal(values, np.array(cells, float)[:, start:3])


@pytest.mark.parametrize(
    "line",
    [
        "1,0.25,0.5,0.75",
        "1,0.25,0.505,0.75",
        "1,0.25,-0.5,0.75",
        "1,0.25,10.5,0.75",
        "1,0.25,5e-1,0.75",
        "1,0.25,0.é,0.75",
        "1,,,",
        "1,0.25,0.50",
        '"a,0.10,0.20,b",0.25,0.50,0.75',
        "",
    ],
)
def test_any_other_row_is_left_to_the_general_reader(line):
    with pytest.raises(ValueError, match=r"otherwise|reshape"):
        cut_out(["0,0.25,0.50,0.75", line], ",", range(1, 3))

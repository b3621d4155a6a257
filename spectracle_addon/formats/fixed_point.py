"""Cells that are all written alike, such as 0.12345, read as digits: twice as fast as loadtxt."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats

_MOST_DECIMALS = 14
"""So that a cell's digits are a whole number that a float holds exactly."""


def cut_out(lines: Sequence[str], delimiter: str, columns: range) -> tuple[list[str], Floats]:
    """Return the lines without these columns, and the columns' values (n, columns).

    Raises ValueError unless each cell has one digit, a point, as many decimals as the first, and
    a delimiter after it.
    """
    tails = [line.split(delimiter, columns.start)[-1] for line in lines]
    decimals = tails[0].find(delimiter) - len("0.")
    if not columns or not 0 < decimals <= _MOST_DECIMALS:
        raise ValueError("no decimals")
    least, most = (
        np.frombuffer(f"{digit}.{digit * decimals}{delimiter}".encode() * len(columns), np.uint8)
        for digit in "09"
    )
    size = len(least)
    text = "".join([tail[:size] for tail in tails]).encode()
    rest = [line.removesuffix(tail) + tail[size:] for line, tail in zip(lines, tails, strict=True)]
    digits = np.frombuffer(text, np.uint8).reshape(len(lines), size) - least
    # A delimiter within quotes would have been counted as a column's end.
    if (digits.max(axis=0) > most - least).any() or '"' in "".join(rest):
        raise ValueError("written otherwise")
    places = np.array([10**decimals, 0, *10.0 ** np.arange(decimals)[::-1], 0])
    values = digits.reshape(-1, len(places)).astype(float) @ places / places[0]
    return rest, values.reshape(len(lines), -1)

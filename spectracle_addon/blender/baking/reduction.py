"""Dropping the keys that straight lines can stand in for."""

import numpy as np

from ...arrays import Flags, Floats

LONG_SPAN = 256


def needed_keys(values: Floats, tolerance: float) -> Flags:
    """Return which of evenly spaced keys (n,) keep every value within `tolerance`.

    This is Douglas and Peucker's method, with all the spans of one depth split at once.
    """
    keep = np.zeros(len(values), bool)
    keep[[0, -1]] = True
    open_rows = np.flatnonzero(~keep)
    while len(open_rows):
        kept = np.flatnonzero(keep)
        errors = np.abs(np.interp(open_rows, kept, values[kept]) - values[open_rows])
        # A span is a run of neighbouring open rows.
        begins = np.diff(open_rows, prepend=-1) > 1
        starts, span = np.flatnonzero(begins), np.cumsum(begins) - 1
        worst = np.maximum.reduceat(errors, starts)
        failing = worst > tolerance
        keep[open_rows[failing[span] & (errors == worst[span])]] = True
        # A repeating motion would otherwise lose one cycle a pass, which takes quadratic time.
        lengths = np.diff(starts, append=len(open_rows))
        keep[open_rows[(starts + lengths // 2)[failing & (lengths > LONG_SPAN)]]] = True
        open_rows = open_rows[failing[span] & ~keep[open_rows]]
    return keep

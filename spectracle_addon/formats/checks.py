"""What every reader does with the numbers that it found, before they become a take."""

import numpy as np

from ..arrays import Floats
from ..face.shapes import COUNT, NAMES
from ..face.take import Take
from ..refusal import Notify, Refusal
from .table import Table

MAX_SECONDS = 86_400
_OVERSHOOT = 2.0
"""Gains and extrapolation push a weight past 1, but never this far."""


def checked_weights(table: Table, shapes: list[int], notify: Notify) -> Floats:
    """Return weights (n, 52) in 0..1 from a table whose columns hold `shapes`."""
    values = table.weights
    low, high = np.fmin.reduce(values, None), np.fmax.reduce(values, None)
    if high > _OVERSHOOT and (values > 1).sum() > (values > 0.01).sum() / 5:
        notify(f"{table.path}: its weights reach {high:g}. Read as percent.")
        values, low, high = values / 100, low / 100, high / 100
    if max(-low, high) > _OVERSHOOT:
        row, column = np.argwhere(np.abs(values) > _OVERSHOOT)[0]
        raise table.refusal(
            row,
            f"{NAMES[shapes[column]]} is {table.weights[row, column]:g}, far outside the range of "
            "the other weights. Give them all from 0 to 1, or all in percent.",
        )
    if low < -0.01 or high > 1.01:
        notify(f"{table.path}: its weights run from {low:.3g} to {high:.3g}. Clipped to 0..1.")
    np.clip(values, 0, 1, out=values)
    if shapes == list(range(COUNT)):
        return values
    if missing := [name for shape, name in enumerate(NAMES) if shape not in shapes]:
        listed = ", ".join(missing[:5]) + (" and others" if len(missing) > 5 else "")
        notify(f"{table.path} lacks {len(missing)} of the 52 shapes, left unknown: {listed}.")
    weights = np.full((len(values), COUNT), np.nan, np.float32)
    weights[:, shapes] = values
    return weights


def checked_order(take: Take, table: Table, notify: Notify) -> Take:
    """Return the take with strictly rising times, or refuse it. Its rows are the table's."""
    steps = np.diff(take.times)
    if (steps < 0).any():
        row = int(np.argmax(steps < 0)) + 1
        raise table.refusal(
            row,
            f"time runs backwards, from {take.times[row - 1]:.3f} s to {take.times[row]:.3f} s. "
            "Sort the rows by time, or split the file if it holds two takes.",
        )
    if np.abs(take.times).max() > MAX_SECONDS:
        raise Refusal(f"{table.path} lasts over 24 hours. Check that its times are in seconds.")
    if steps.all():
        return take
    repeats = np.concatenate([[False], steps == 0])
    if repeats.mean() > 0.3 and np.nan_to_num(np.diff(take.weights, axis=0)[repeats[1:]]).any():
        raise table.refusal(
            int(repeats.argmax()),
            "different rows share one time, as if the times were rounded. "
            "Save the file again with all of their decimals.",
        )
    notify(f"{table.path}: {repeats.sum()} rows repeat the time of the row before. Skipped.")
    return take.select(~repeats)

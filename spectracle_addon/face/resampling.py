"""A take at other times."""

import math

import numpy as np

from ..arrays import Flags, Floats
from .rotation import continuous, head_pose
from .take import Take


def resample(take: Take, times: Floats, max_gap: float = math.inf) -> Take:
    """Return the take at `times`, each column linear between its known values and held beyond.

    A value is unknown where the nearest known one is more than `max_gap` seconds away.
    """
    times = np.asarray(times, np.float64)
    weights = _interpolate(take.times, take.weights, times, max_gap)
    head = clock = None
    if take.head is not None:
        head = _interpolate(take.times, continuous(take.head), times, max_gap)
        head = head_pose(head[:, 3:], head[:, :3])
    if take.clock is not None:
        lead = (take.clock - take.times)[:, None]
        clock = times + _interpolate(take.times, lead, times, math.inf)[:, 0]
    return Take(times, weights, head, clock)


def _interpolate(source_times: Floats, values: Floats, times: Floats, max_gap: float) -> Floats:
    result = np.full((len(times), values.shape[1]), np.nan, values.dtype)
    known = ~np.isnan(values)
    for columns in _columns_known_together(known):
        rows = np.flatnonzero(known[:, columns[0]])
        if not len(rows):
            continue
        stamps = source_times[rows]
        position = np.interp(times, stamps, np.arange(len(rows)))
        before = position.astype(np.intp)
        after = np.minimum(before + 1, len(rows) - 1)
        chosen = values if len(columns) == values.shape[1] else values[:, columns]
        first, second = chosen[rows[before]], chosen[rows[after]]
        blend = first + (second - first) * (position - before).astype(values.dtype)[:, None]
        gap = np.minimum(np.abs(times - stamps[before]), np.abs(times - stamps[after]))
        blend[gap > max_gap] = np.nan
        result[:, columns] = blend
    return result


def _columns_known_together(known: Flags) -> list[list[int]]:
    groups: dict[bytes, list[int]] = {}
    for column, rows in enumerate(known.T):
        groups.setdefault(rows.tobytes(), []).append(column)
    return list(groups.values())

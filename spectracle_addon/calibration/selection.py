"""Which frames calibration learns from, and which it is checked on."""

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..evaluation.metric import known_or_rest

CHECKED_SHARE = 0.12
CHECKED_STRETCHES = 3


def varied(weights: Floats, count: int) -> Integers:
    """Return at most `count` rising rows of (n, 52): half spread evenly, half the most unlike."""
    if len(weights) <= count:
        return np.arange(len(weights))
    poses = known_or_rest(weights)
    rows = evenly(len(poses), count // 2).tolist()
    distance = np.full(len(poses), np.inf)
    for place in range(count):
        if place == len(rows):
            rows.append(int(distance.argmax()))
        distance = np.minimum(distance, np.square(poses - poses[rows[place]]).sum(axis=1))
        distance[rows[place]] = -1
    return np.sort(rows)


def evenly(total: int, count: int) -> Integers:
    """Return at most `count` rows, spread over `total`."""
    return np.linspace(0, total - 1, min(count, total), dtype=np.intp)


def stretches_to_check(labels: Floats) -> Flags:
    """Mark a few whole stretches of the rows (n, 52), spread over the footage.

    Of the ways to place them, this takes the one that leaves the strongest example of most shapes
    to learn from.
    """
    poses = known_or_rest(labels)
    part = len(poses) // CHECKED_STRETCHES
    length = max(1, round(part * CHECKED_SHARE))
    checked = np.zeros(len(poses), bool)
    for first in range(0, part * CHECKED_STRETCHES, part):
        options = []
        # From the middle outward, so that ties keep the stretches apart.
        for start in sorted(range(0, part - length + 1, length), key=lambda at: abs(at - part / 2)):
            option = checked.copy()
            option[first + start : first + start + length] = True
            options.append(option)
        checked = max(options, key=lambda option: float(poses[~option].max(axis=0).sum()))
    return checked

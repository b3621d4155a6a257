"""Pairing a truth with a prediction by time."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..face.resampling import resample
from ..face.take import Take

SAME_MOMENT_SECONDS = 0.002
"""Times this close are one time: video containers round to the millisecond."""
MAX_REACH_SECONDS = 0.07
"""A row never speaks for a time further away than this; a whole blink can take 0.1 s."""

_REACH_PERIODS = 0.75
_SLOWEST_PERIOD_SECONDS = 0.5


@dataclass(frozen=True)
class Pairs:
    """Truth and prediction (n, 52) at the same times (n,). NaN means unknown."""

    times: Floats
    truth: Floats
    prediction: Floats


def pair(truth: Take, prediction: Take) -> Pairs:
    """Pair the frames of the slower take with the other, wherever the truth is known.

    Where the prediction has no row, frames are paired all the same, with an unknown prediction.
    """
    times = truth.times
    step = period(prediction.times)
    if 1.2 * period(times) < step <= _SLOWEST_PERIOD_SECONDS:
        times = _with_gaps_filled(prediction.times, step, truth.times)
    labels = weights_at(truth, times)[0]
    predicted = weights_at(prediction, times)[0]
    known = ~np.isnan(labels).all(axis=1)
    if known.all():
        return Pairs(times, labels, predicted)
    return Pairs(times[known], labels[known], predicted[known])


def weights_at(take: Take, times: Floats) -> tuple[Floats, Flags]:
    """Return a take's weights (n, 52) at these times, and whether it has a row near each.

    Weights are unknown where no row is near, and where the nearest row does not know them.
    """
    if len(take) == len(times) and same_moments(take.times, times):
        return take.weights, np.ones(len(times), bool)
    rows = nearest_rows(take.times, times)
    distance = np.abs(take.times[rows] - times)
    reach = np.clip(_REACH_PERIODS * period(take.times), SAME_MOMENT_SECONDS, MAX_REACH_SECONDS)
    near = distance <= reach
    weights = take.weights[rows]
    between = near & (distance > SAME_MOMENT_SECONDS)
    if between.any():
        blended = resample(Take(take.times, take.weights), times[between]).weights
        weights[between] = np.where(np.isnan(weights[between]), np.nan, blended)
    weights[~near] = np.nan
    return weights, near


def same_moments(first: Floats, second: Floats) -> bool:
    return len(first) == len(second) and bool((np.abs(first - second) <= SAME_MOMENT_SECONDS).all())


def nearest_rows(rising: Floats, times: Floats) -> Integers:
    return np.searchsorted((rising[1:] + rising[:-1]) / 2, times)


def period(times: Floats) -> float:
    """Return the usual seconds between rows, or 0 for a single row."""
    return float(np.median(np.diff(times))) if len(times) > 1 else 0.0


def _with_gaps_filled(times: Floats, step: float, truth_times: Floats) -> Floats:
    """Add one of the truth's times for each frame that is absent from `times`."""
    distance = np.abs(times[nearest_rows(times, truth_times)] - truth_times)
    inside = (times[0] < truth_times) & (truth_times < times[-1])
    absent = truth_times[distance > step * np.where(inside, _REACH_PERIODS, 0.99)]
    _, first_of_each = np.unique(np.floor((absent - absent[:1]) / step), return_index=True)
    return np.sort(np.concatenate([times, absent[first_of_each]]))

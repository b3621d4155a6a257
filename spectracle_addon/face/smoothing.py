"""Smoothing that calms a still face and lets a blink through.

The filter is the One Euro filter of Casiez, Roussel and Vogel (CHI 2012): a low-pass whose cutoff
rises with speed. It runs on real timestamps, so dropped frames and variable rates do no harm.
"""

from dataclasses import replace
from math import tau

import numpy as np

from ..arrays import Floats
from .rotation import continuous, head_pose
from .shapes import COUNT
from .take import Sample, Take

DEFAULT_AMOUNT = 0.5
# At an amount of 1. Both grow with the inverse square of the amount.
_MIN_CUTOFF = 0.15
_BETA = 1.75
_SPEED_CUTOFF = 1.0
# Moving 50 mm, or turning half a radian, counts as much as a weight's whole range.
_HEAD_SPEED_SCALE = np.array([1 / 50] * 3 + [4.0] * 4)


class OneEuro:
    """Filters each element of an array by itself. After a NaN, an element starts afresh."""

    def __init__(self, min_cutoff: float, beta: float) -> None:
        """The cutoff is `min_cutoff` Hz at rest, plus `beta` times the speed in units a second."""
        self.min_cutoff = min_cutoff
        self.beta = beta
        self._time = 0.0
        self._values: Floats | None = None
        self._speed: Floats = np.zeros(())

    def update(self, time: float, values: Floats, speed_scale: float | Floats = 1.0) -> Floats:
        step, self._time = max(time - self._time, 1e-6), time
        if self._values is None:
            self._values, self._speed = values.copy(), np.zeros_like(values)
            return values
        change = values - self._values
        speed = self._speed + (change / step - self._speed) / (1 + 1 / (tau * step * _SPEED_CUTOFF))
        cutoff = self.min_cutoff + self.beta * speed_scale * np.abs(speed)
        smoothed = values - change / (1 + tau * step * cutoff)
        fresh = np.isnan(change)
        if fresh.any():
            smoothed[fresh], speed[fresh] = values[fresh], 0
        self._values, self._speed = smoothed.copy(), speed
        return np.asarray(smoothed, values.dtype)


class Smoother:
    """Smooths samples as they arrive. `amount` runs from 0 (none) to 1."""

    def __init__(self, amount: float = DEFAULT_AMOUNT) -> None:
        self._filters = (_filter(amount), _filter(amount)) if amount > 0 else None
        self._rotation: Floats = np.zeros(4)

    def update(self, sample: Sample) -> Sample:
        if self._filters is None:
            return sample
        for_weights, for_head = self._filters
        head = sample.head
        if head is not None:
            if head[3:] @ self._rotation < 0:
                head = np.concatenate([head[:3], -head[3:]])
            head = for_head.update(sample.time, head, _HEAD_SPEED_SCALE)
            self._rotation = head[3:] / np.linalg.norm(head[3:])
            head = np.concatenate([head[:3], self._rotation])
        weights = for_weights.update(sample.time, sample.weights)
        return Sample(sample.time, weights, head, sample.clock)


def smooth(take: Take, amount: float = DEFAULT_AMOUNT) -> Take:
    """Return the take as live smoothing would have given it."""
    if amount <= 0 or not len(take):
        return take
    smoother = Smoother(amount)
    return Take.from_samples(map(smoother.update, take))


def smooth_offline(take: Take, amount: float = DEFAULT_AMOUNT) -> Take:
    """Return the take smoothed without lag: the mean of a forward and a backward pass."""
    if amount <= 0 or not len(take):
        return take
    values, scale = take.weights, np.ones(COUNT)
    if take.head is not None:
        values = np.hstack([values, continuous(take.head)])
        scale = np.concatenate([scale, _HEAD_SPEED_SCALE])
    mean = np.zeros_like(values)
    for direction in (1, -1):
        one_euro = _filter(amount)
        for row in range(len(take))[::direction]:
            mean[row] += one_euro.update(direction * take.times[row], values[row], scale) / 2
    head = None if take.head is None else head_pose(mean[:, -4:], mean[:, COUNT:-4])
    return replace(take, weights=mean[:, :COUNT].astype(np.float32), head=head)


def _filter(amount: float) -> OneEuro:
    lightness = max(amount, 1e-3) ** -2
    return OneEuro(_MIN_CUTOFF * lightness, _BETA * lightness)

"""Samples and takes: what every source gives and every destination accepts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats
from .shapes import COUNT

HEAD_SIZE = 7
"""A head pose is x, y, z in mm, then a quaternion w, x, y, z. The head faces -Y; Z is up."""


@dataclass(frozen=True, slots=True)
class Sample:
    """One moment of a performance."""

    time: float
    """Seconds from the start."""
    weights: Floats
    """(52,) in 0..1, NaN where unknown."""
    head: Floats | None = None
    """(7,) head pose."""
    clock: float | None = None
    """Seconds on the source's own clock."""

    @classmethod
    def unknown(cls, time: float, clock: float | None = None) -> "Sample":
        """Return the sample of a frame that shows no face."""
        return cls(time, np.full(COUNT, np.nan, np.float32), clock=clock)


@dataclass(frozen=True)
class Take:
    """Samples in order of time, as arrays. NaN means unknown."""

    times: Floats
    """(n,) seconds from the start, rising."""
    weights: Floats
    """(n, 52) in 0..1."""
    head: Floats | None = None
    """(n, 7) head poses."""
    clock: Floats | None = None
    """(n,) seconds on the source's own clock."""

    @classmethod
    def from_samples(cls, samples: Iterable[Sample]) -> "Take":
        rows = list(samples)
        no_head = np.full(HEAD_SIZE, np.nan)
        head = np.array([no_head if row.head is None else row.head for row in rows])
        clock = np.array([row.clock for row in rows], np.float64)
        return cls(
            times=np.array([row.time for row in rows], np.float64),
            weights=np.array([row.weights for row in rows], np.float32).reshape(-1, COUNT),
            head=None if np.isnan(head).all() else head,
            clock=None if np.isnan(clock).all() else clock,
        )

    @classmethod
    def joined(cls, parts: Sequence["Take"]) -> "Take":
        """Return consecutive parts as one take."""

        def column(arrays: list[Floats | None], *width: int) -> Floats | None:
            if all(array is None for array in arrays):
                return None
            filled = [
                np.full((len(part), *width), np.nan) if array is None else array
                for part, array in zip(parts, arrays, strict=True)
            ]
            return np.asarray(np.concatenate(filled))

        return cls(
            times=np.concatenate([part.times for part in parts]),
            weights=np.concatenate([part.weights for part in parts]),
            head=column([part.head for part in parts], HEAD_SIZE),
            clock=column([part.clock for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.times)

    def __iter__(self) -> Iterator[Sample]:
        for row, time in enumerate(self.times.tolist()):
            head = None if self.head is None or np.isnan(self.head[row, 3]) else self.head[row]
            clock = None if self.clock is None else float(self.clock[row])
            yield Sample(time, self.weights[row], head, clock)

    @property
    def duration(self) -> float:
        return float(self.times[-1] - self.times[0]) if len(self) else 0.0

    @property
    def known(self) -> Flags:
        """(n,) whether a row holds any weight."""
        return np.asarray(~np.isnan(self.weights).all(axis=1))

    def select(self, rows: Flags | slice) -> "Take":
        return Take(
            self.times[rows],
            self.weights[rows],
            None if self.head is None else self.head[rows],
            None if self.clock is None else self.clock[rows],
        )

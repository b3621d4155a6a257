"""One row of the benchmark, and the stopwatch."""

import timeit
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    work: str
    seconds: float
    peer: str | None = None
    peer_seconds: float | None = None


def best_of(function: Callable[[], object], repeats: int = 3) -> float:
    """Return the shortest wall time in seconds: the run that other programs disturbed least."""
    return min(timeit.repeat(function, number=1, repeat=repeats))

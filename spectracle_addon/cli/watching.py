"""Following a live feed from a terminal."""

import math
import signal
import time
from collections.abc import Iterator

from ..face.feed import RUNNING, Feed, Item
from . import tell


def until_interrupted(feed: Feed[Item], duration: float = math.inf) -> Iterator[Item]:
    """Yield items and tell each change of state, until the duration has passed or Ctrl-C.

    Ctrl-C is how a live capture ends, so it must not strike in the middle of writing a row.
    """
    stopped: list[int] = []
    previous = signal.signal(signal.SIGINT, lambda number, _frame: stopped.append(number))
    state, deadline = RUNNING, math.inf
    try:
        while not stopped and not feed.ended and time.perf_counter() < deadline:
            item = feed.poll(0.1)
            if feed.state != state:
                tell(state := feed.state)
            if item is not None:
                deadline = min(deadline, time.perf_counter() + duration)
                yield item
    finally:
        signal.signal(signal.SIGINT, previous)

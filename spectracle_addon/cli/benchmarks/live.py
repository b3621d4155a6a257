"""What live capture costs Blender's main thread, and how long a sample takes to become a pose."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from ... import assets
from ...blender import workloads
from ...blender.live import loop, status
from ...blender.live.session import Session
from ...formats.takes import write_take
from ...refusal import Refusal
from .baking import waves
from .timing import Timing

TICKS = 120


def run() -> Iterator[Timing]:
    with TemporaryDirectory() as folder:
        take = Path(folder, "take.csv")
        write_take(waves(TICKS), take)
        for name, file in (("a take with head pose", take), ("footage", assets.DEMO_FOOTAGE)):
            with workloads.live_on_five_meshes(source="FILE", file=str(file)) as session:
                tick, delay = measure(session, TICKS)
            yield Timing(f"Live tick on five meshes, from {name}", tick)
            yield Timing(f"Live, tracked sample to shape keys, from {name}", delay)


def measure(session: Session, ticks: int) -> tuple[float, float]:
    """Return the median seconds of a tick that poses, and from the tracker's end to that pose."""
    durations: list[float] = []
    delays: list[float] = []
    tracked: list[float] = []
    status.listeners.append(lambda reading: tracked.append(reading.tracked))
    try:
        while len(durations) < ticks:
            if status.now.session is not session:
                raise Refusal(status.now.remarks[-1][1])
            session.worker.wait(loop.TASK_SECONDS)
            start = perf_counter()
            loop.tick()
            if tracked:
                durations.append(perf_counter() - start)
                delays.append(perf_counter() - tracked.pop())
    finally:
        status.listeners.pop()
    return median(durations), median(delays)

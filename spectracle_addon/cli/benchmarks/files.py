"""Reading and converting takes beside numpy, and tracking a video beside its two halves."""

import tempfile
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ... import assets
from ...cameras.footage import open_footage
from ...cameras.writer import writing_video
from ...capture.source import HEADSET, Source
from ...capture.sources import load_take, make_tracker
from ...face.shapes import COUNT
from ...face.take import Take
from ...formats.takes import FORMATS, read_take, write_take
from .timing import Timing, best_of

FPS = 60
FRAMES = 600


def run() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as folder:
        for minutes in (1, 60):
            yield from time_takes(Path(folder), minutes)
        yield time_tracking(Path(folder))


def time_takes(folder: Path, minutes: int) -> Iterator[Timing]:
    rows = minutes * 60 * FPS
    take = Take(np.arange(rows) / FPS, np.random.default_rng(0).random((rows, COUNT), np.float32))
    path, copy = folder / "take.csv", folder / "copy.csv"
    repeats = 5 if minutes == 1 else 1
    for name, label in FORMATS.items():
        write_take(take, path, name)
        # numpy cannot read a timecode, so it is excused that column.
        columns = range(1, 63) if name == "livelink" else None
        load = partial(np.loadtxt, path, delimiter=",", skiprows=1, usecols=columns)
        yield Timing(
            f"Read {minutes} min at {FPS} fps ({label})",
            best_of(partial(read_take, path), repeats),
            "numpy.loadtxt",
            best_of(load, repeats),
        )
    yield Timing(
        f"Convert {minutes} min at {FPS} fps ({label})",
        best_of(lambda: write_take(read_take(path), copy), repeats),
        "numpy.loadtxt and savetxt",
        best_of(lambda: np.savetxt(copy, load(), "%.5f", ","), repeats),
    )


def time_tracking(folder: Path) -> Timing:
    demo = list(open_footage([assets.DEMO_FOOTAGE], pair=False))
    video = folder / "long.mp4"
    with writing_video(video, 30) as write:
        for row in range(FRAMES):
            picture = demo[row % len(demo)].images[0]
            assert picture is not None
            write(picture)
    source = Source((str(video),), HEADSET)
    pairs = list(open_footage([assets.DEMO_FOOTAGE], pair=True))
    tracker = make_tracker(source)
    decoding = best_of(lambda: deque(open_footage([video], pair=True), maxlen=0))
    inference = best_of(lambda: [tracker.track(pairs[row % len(pairs)]) for row in range(FRAMES)])
    return Timing(
        f"Track a video of {FRAMES} pairs",
        best_of(lambda: load_take(source)),
        "the longer of decoding alone and inference alone",
        max(decoding, inference),
    )

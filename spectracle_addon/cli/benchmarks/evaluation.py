"""Evaluating as many frames as the paper recorded, beside numpy merely reading them."""

import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np

from ...calibration.blinks import find_offset
from ...calibration.prompts import protocol
from ...face.resampling import resample
from ...face.take import Take
from ...formats.takes import write_take
from .. import main
from .timing import Timing, best_of

_TAKES = 90
_FRAMES = 1912


def run() -> Iterator[Timing]:
    script = protocol(seed=0)
    times = np.linspace(0, script.duration, _FRAMES)
    random = np.random.default_rng(0)
    weights = 0.9 * script.weights_at(times)
    truth, tracked = (Take(times, weights + random.uniform(0, 0.1, weights.shape)) for _ in "ab")
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, name) for name in ("truth", "tracked")]
        for folder, take in zip(folders, (truth, tracked), strict=True):
            write_take(take, folder / "0.csv")
            for number in range(1, _TAKES):
                shutil.copy(folder / "0.csv", folder / f"{number}.csv")

        def evaluate() -> None:
            with redirect_stdout(io.StringIO()):
                if main(["evaluate", *map(str, folders)]):
                    raise RuntimeError("The benchmark's takes could not be evaluated.")

        def read() -> None:
            for path in Path(scratch).glob("*/*.csv"):
                np.loadtxt(path, delimiter=",", skiprows=1)

        work = f"evaluate {_TAKES * _FRAMES:,} frames in {_TAKES} pairs of takes"
        yield Timing(work, best_of(evaluate), "numpy.loadtxt, reading only", best_of(read))

    labels, footage = script.as_take(60), resample(tracked, np.arange(0, script.duration, 1 / 8))
    yield Timing("align two minutes by blinks", best_of(lambda: find_offset(labels, footage)))

"""A pair of frames to 52 weights, on one core."""

from collections.abc import Iterator

import cv2

from ...assets import DEMO_FOOTAGE
from ...cameras.footage import open_footage
from ...cameras.frame import Frame
from ...headset.tracker import HeadsetTracker
from .timing import Timing, best_of


def run() -> Iterator[Timing]:
    frames = list(open_footage([DEMO_FOOTAGE], pair=True))
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        for size, clip in ((400, frames), (1200, frames[:30])):
            yield Timing(f"Headset pair of {size} px, remap included, one core", _time(clip, size))
    finally:
        cv2.setNumThreads(threads)


def _time(frames: list[Frame], size: int) -> float:
    pairs = [
        Frame(f.time, tuple(cv2.resize(i, (size, size)) for i in f.images if i is not None))
        for f in frames
    ]
    tracker = HeadsetTracker()
    return best_of(lambda: [tracker.track(pair) for pair in pairs], 5) / len(pairs)

"""A frontal frame to 52 weights and a head pose. scripts/compare_webcam.py adds MediaPipe."""

from collections.abc import Iterator

import cv2
import numpy as np

from ...arrays import Image
from ...cameras.frame import Frame
from ...lab.simulator.library import Library
from ...lab.webcam.shots import random_shot
from ...webcam.tracker import WebcamTracker
from .timing import Timing, best_of

FRAMES = 60


def run() -> Iterator[Timing]:
    portrait = next(random_shot(Library(), 1, np.random.default_rng(0)).pictures())
    for height in (480, 1080):
        margin = height * 7 // 18
        square = cv2.resize(portrait, (height, height))
        picture = cv2.copyMakeBorder(square, 0, 0, margin, margin, cv2.BORDER_REPLICATE)
        for name, light in (("full", False), ("light", True)):
            yield Timing(f"Webcam frame of {height}p, {name} mesh", _time(picture, light))
    yield Timing("Webcam frame of 1080p with no face to find", _time(picture * 0, light=False))


def _time(picture: Image, light: bool) -> float:
    tracker, frames = WebcamTracker(light=light), [Frame(n / 30, (picture,)) for n in range(FRAMES)]
    return best_of(lambda: [tracker.track(frame) for frame in frames]) / FRAMES

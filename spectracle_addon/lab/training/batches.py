"""Augmented batches. Each depends on its step alone, so a resumed run repeats nothing."""

from functools import lru_cache

import cv2
import numpy as np

from ...arrays import Floats, Image, Integers
from ...headset.augmentation import degraded, shifted, shifted_aim, white_balanced
from ...headset.model import VIEWS, normalised
from ...headset.sides import AIM
from .examples import Examples, faceless_targets

COVERED_SHARE = 0.015


def make_batch(
    examples: Examples, reads: str, first: int, size: int, seed: int
) -> tuple[Floats, Floats]:
    """Return the network's input and targets for `size` examples, from position `first`."""
    rng = np.random.default_rng([seed, first])
    pictures, rows = [], []
    for position in range(first, first + size):
        epoch, place = divmod(position, len(examples))
        index = int(_order(len(examples), seed, epoch)[place])
        picture, targets = examples.picture(index), examples.targets[index].copy()
        if rng.random() < COVERED_SHARE:
            picture, targets = _covered(picture, rng), faceless_targets()
        elif reads == VIEWS:
            picture, maps = shifted(picture, rng)
            targets[AIM] = shifted_aim(targets[AIM], maps)
        picture = white_balanced(picture, rng)
        pictures.append(degraded(picture, rng) if reads == VIEWS else picture)
        rows.append(targets)
    return normalised(pictures, reads), np.array(rows)


@lru_cache(2)
def _order(count: int, seed: int, epoch: int) -> Integers:
    return np.random.default_rng([seed, epoch, count]).permutation(count)


def _covered(picture: Image, rng: np.random.Generator) -> Image:
    """Return what a lens sees in the dark, under a finger, or facing a plain wall."""
    blobs = cv2.resize(picture, rng.integers(1, 4, 2).tolist(), interpolation=cv2.INTER_AREA)
    dimmed = cv2.convertScaleAbs(blobs, alpha=rng.choice([0, 0.1, 0.5, 1, 2]))
    return cv2.resize(dimmed, picture.shape[1::-1])

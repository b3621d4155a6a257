"""Augmented batches. Each depends on its number alone, so a resumed run ends the same."""

import cv2
import numpy as np

from ...arrays import Floats, Image
from ...headset.augmentation import degraded, random_maps, shifted, shifted_aim, white_balanced
from ...headset.model import VIEWS, normalised
from ...headset.sides import AIM, WEIGHTS, partners
from ...models.memory import histories
from .examples import Examples, faceless_targets

FRAMES_A_CLIP = 6
COVERED_SHARE = 0.015
# Some sides are left without their partner, so that one camera alone still works.
ALONE_SHARE = 0.1


def make_batch(
    examples: Examples, reads: str, number: int, size: int, seed: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return batch `number`, of about `size` pictures: input, partners, histories and targets."""
    rng = np.random.default_rng([seed, number])
    pictures, rows = [], []
    run = min(FRAMES_A_CLIP, size // 2) if reads == VIEWS else 1
    twos = examples.draw(size // 2 // run, run, rng).ravel()
    frames = np.arange(2 * len(twos))
    sittings = frames // (2 * run) * 2 + frames % 2
    for index, maps in zip(
        2 * twos.repeat(2) + frames % 2, random_maps(sittings, rng), strict=True
    ):
        picture, targets = examples.picture(index), examples.targets[index].copy()
        if rng.random() < COVERED_SHARE:
            picture, targets = _covered(picture, rng), faceless_targets()
        elif reads == VIEWS:
            picture = shifted(picture, maps)
            targets[AIM] = shifted_aim(targets[AIM], maps)
        picture = white_balanced(picture, rng)
        pictures.append(degraded(picture, rng) if reads == VIEWS else picture)
        rows.append(targets)
    labelled = np.isfinite(np.array(rows)[:, WEIGHTS]).any(axis=1)
    frames[1::2] -= rng.random(len(twos)) > ALONE_SHARE
    past = histories(sittings, labelled, rng)
    return normalised(pictures, reads), partners(frames), past, np.array(rows)


def _covered(picture: Image, rng: np.random.Generator) -> Image:
    """Return what a lens sees in the dark, under a finger, or facing a plain wall."""
    blobs = cv2.resize(picture, rng.integers(1, 4, 2).tolist(), interpolation=cv2.INTER_AREA)
    dimmed = cv2.convertScaleAbs(blobs, alpha=float(rng.choice([0, 0.1, 0.5, 1, 2])))
    return cv2.resize(dimmed, picture.shape[1::-1])

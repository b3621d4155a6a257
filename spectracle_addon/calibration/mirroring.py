"""Catching labels with left and right exchanged, which would teach the model the same mistake."""

import numpy as np

from ..arrays import Floats
from ..face.shapes import COUNT, MIRROR
from ..refusal import Refusal

_STRETCHES = 16
_MIN_LOPSIDEDNESS = 0.15
_NOISE = 0.01
_CLEAR_R = -0.5
_STEADY_R = -0.15
_STEADY_T = -3.0


def refuse_mirrored(labels: Floats, predicted: Floats, *, prompted: bool = False) -> None:
    if looks_mirrored(labels, predicted):
        remedy = (
            "Follow the words, which name your own left and right"
            if prompted
            else "Mirror them with 'spectracle convert --mirror'"
        )
        raise Refusal(
            f"The {'prompts' if prompted else 'labels'} fit the footage clearly better with left "
            f"and right exchanged. {remedy}, or check that the footage is not mirrored or swapped."
        )


def looks_mirrored(labels: Floats, predicted: Floats) -> bool:
    """Return whether the mirror image of labels (n, 52) fits a prediction clearly better.

    A mirror only negates the difference between the two sides, so that is all that is compared.
    """
    told, seen = _lopsidedness(labels), _lopsidedness(predicted)
    if np.abs(told).max() < _MIN_LOPSIDEDNESS:
        return False
    # The mean of each pair's r, weighted by how much that pair's sides differ in the labels.
    scale = np.sqrt((told * told).mean(axis=0) / ((seen * seen).mean(axis=0) + _NOISE**2))
    agreement = (told * seen) @ scale
    r = agreement.sum() / (told * told).sum()
    # Neighbouring frames are alike, so the evidence is counted in stretches.
    sums = np.array([stretch.sum() for stretch in np.array_split(agreement, _STRETCHES)])
    steady = sums.mean() < _STEADY_T * sums.std(ddof=1) / np.sqrt(_STRETCHES)
    return bool(r < _CLEAR_R or (r < _STEADY_R and steady))


def _lopsidedness(weights: Floats) -> Floats:
    """Return left minus right for each pair of shapes, less its mean; 0 where unknown."""
    difference = (weights - weights[:, MIRROR])[:, np.arange(COUNT) < MIRROR]
    mean = np.nansum(difference, axis=0) / np.maximum(np.isfinite(difference).sum(axis=0), 1)
    return np.asarray(np.nan_to_num(difference - mean))

"""Colours, as blue, green and red."""

import numpy as np

from ...arrays import Floats, Image

LINEAR = np.where(
    (_level := np.arange(256) / 255) < 0.04045, _level / 12.92, ((_level + 0.055) / 1.055) ** 2.4
).astype(np.float32)
"""The linear light of each 8-bit sRGB level."""
SRGB_CURVE: Image = np.interp(_level**2, LINEAR, np.arange(256)).round().astype(np.uint8)
"""The 8-bit sRGB level of each 8-bit square root of linear light."""


def rgb(red: float, green: float, blue: float) -> Floats:
    return np.array([blue, green, red], np.float32)


def linear(colour: Floats) -> Floats:
    return np.asarray(LINEAR[np.clip(colour, 0, 255).astype(int)])


def varied(colour: Floats, rng: np.random.Generator, spread: float = 0.1) -> Floats:
    """Return `colour` a little lighter or darker, and a little off in hue."""
    factor = np.exp(rng.normal(0, spread) + rng.normal(0, spread / 3, 3))
    return np.asarray(np.minimum(colour * factor, 250), np.float32)


def skin_colour(tone: float) -> Floats:
    """Return skin from Fitzpatrick type I, at 0, to type VI, at 1."""
    steps = np.array([rgb(236, 200, 182), rgb(216, 168, 138), rgb(164, 114, 82), rgb(72, 48, 38)])
    return np.array(
        [np.interp(tone, [0, 0.3, 0.62, 1], channel) for channel in steps.T], np.float32
    )

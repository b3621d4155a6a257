"""Types of option values. argparse quotes a function's name when it rejects a value."""

import math


def finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def whole(text: str) -> int:
    if (value := int(text)) < 0:
        raise ValueError(text)
    return value


def count(text: str) -> int:
    if (value := int(text)) < 1:
        raise ValueError(text)
    return value

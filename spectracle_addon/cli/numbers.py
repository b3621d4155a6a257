"""Argument types for numbers with limits."""

import argparse
import math
from collections.abc import Callable


def whole_number(least: int, most: int = 10**9) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"give a whole number from {least} to {most:,}")
        return int(text)

    return parse


def finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise argparse.ArgumentTypeError("give a finite number")
    return float(text)


def not_negative(text: str) -> float:
    if finite(text) < 0:
        raise argparse.ArgumentTypeError("give a number of 0 or more")
    return float(text)


def positive_number(text: str) -> float:
    if finite(text) <= 0:
        raise argparse.ArgumentTypeError("give a number above 0")
    return float(text)

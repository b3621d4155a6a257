"""Scores as text, for a terminal or a report."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ..face.shapes import NAMES
from .scores import Score

Rows = Sequence[Sequence[str]]
AREA_ORDER = ("eye", "mouth", "all")
_WEAKEST_SHOWN = 3


def format_table(score: Score) -> str:
    """Return the error beside its two baselines, and the correlations."""
    moving = np.argsort(score.shape_r)[: np.count_nonzero(~np.isnan(score.shape_r))]
    weakest = [f"{NAMES[shape]} {score.shape_r[shape]:.2f}" for shape in moving[:_WEAKEST_SHOWN]]
    lines = [columns(error_rows(score)), "", columns(correlation_rows(score)), ""]
    if weakest:
        lines.append(f"Lowest r of {len(moving)} moving shapes: {', '.join(weakest)}")
    return "\n".join([*lines, coverage(score)])


def coverage(score: Score) -> str:
    return (
        f"{score.frames:,} frames; {score.missing_share:.1%} had no prediction "
        "and scored as the rest pose."
    )


def errors_of(score: Score) -> dict[str, dict[str, float]]:
    return {
        "prediction": score.error_mm,
        "best constant pose": score.constant_mm,
        "rest pose": score.rest_mm,
    }


def error_rows(score: Score) -> Rows:
    errors = errors_of(score)
    return [
        ["Error, mm", *AREA_ORDER],
        *([name, *(figure(mm[area], 3) for area in AREA_ORDER)] for name, mm in errors.items()),
    ]


def correlation_rows(score: Score) -> Rows:
    figures = {**score.region_r, "mean": score.mean_r}
    return [["", *figures], ["Pearson r", *map(figure, figures.values())]]


def clip_rows(scores: Mapping[str, Score]) -> Rows:
    return [
        ["Clip", "frames", "missing", *AREA_ORDER, "r"],
        *(
            [
                name,
                str(score.frames),
                f"{score.missing_share:.1%}",
                *(figure(score.error_mm[area], 3) for area in AREA_ORDER),
                figure(score.mean_r),
            ]
            for name, score in scores.items()
        ),
    ]


def figure(value: float, decimals: int = 2) -> str:
    return "-" if math.isnan(value) else f"{value:.{decimals}f}"


def columns(rows: Rows) -> str:
    """Lay out rows with the first column flush left and the others flush right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows
    )

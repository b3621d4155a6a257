"""The report of `spectracle study`."""

from collections.abc import Sequence
from pathlib import Path

from ...evaluation.report import plots
from ...evaluation.report.clips import R_EXPLAINED
from ...evaluation.report.page import Page
from ...evaluation.table import figure
from ...face.shapes import NAMES, REGIONS
from .results import INDEPENDENT, Results

_PAPER = (
    ("The paper, mm", "eye", "mouth", "all", "r"),
    ("independent", "1.29 ± 0.14", "2.52 ± 0.21", "1.95 ± 0.15", "0.66"),
    ("other location", "0.97 ± 0.08", "2.00 ± 0.15", "1.52 ± 0.11", "0.75"),
    ("same location", "0.87 ± 0.05", "1.79 ± 0.09", "1.37 ± 0.07", "0.82"),
)


def write_report(path: Path, results: Results, method: str, remarks: Sequence[str]) -> None:
    conditions = results.conditions
    page = Page("Spectracle study")
    page.paragraph(method)

    page.heading("Error")
    page.paragraph(
        "Mean distance of 13 vertices between the true and the predicted face: the mean over "
        "wearers, and its standard error. The independent model has not seen the wearer. The "
        "others are calibrated, and tested in another location or in that of the calibration."
    )
    errors = {name: results.errors(name) for name in conditions}
    page.plot(plots.error_bars(errors), "Error of each condition")
    page.table(results.error_rows())
    page.table(results.difference_rows())
    page.paragraph(
        "The SpecTracle paper's figures come from nine real people and another rig. They are "
        "context, not a like-for-like comparison."
    )
    page.table(_PAPER)

    if curves := {name: results.curve(name) for name in conditions if name != INDEPENDENT}:
        page.heading("How much calibration")
        page.plot(plots.calibration_curve(curves), "Error against seconds of calibration")

    page.heading("Correlation")
    page.paragraph(R_EXPLAINED)
    shape_r = {name: results.shape_r(name) for name in conditions}
    page.plot(plots.correlation_bars(shape_r), "r of each shape")
    by_region = {name: results.correlations(name) for name in conditions}
    page.table(
        [
            ["Pearson r", *conditions],
            *([part, *(str(r[part]) for r in by_region.values())] for part in (*REGIONS, "mean")),
        ]
    )

    page.heading("Wearers")
    page.table(results.group_rows())
    page.table(results.wearer_rows())
    page.strip(wearer.picture for wearer in results.wearers)

    page.heading("Each shape")
    page.table(
        [
            ["Pearson r", *conditions],
            *([name, *map(figure, rs)] for name, *rs in zip(NAMES, *shape_r.values(), strict=True)),
        ]
    )
    page.heading("Alignment and cleaning")
    for remark in remarks:
        page.paragraph(remark)
    page.save(path)

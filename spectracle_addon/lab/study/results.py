"""What a study found for each wearer, and the statistics over wearers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from ...arrays import Floats
from ...evaluation.estimates import Estimate
from ...evaluation.scores import Score, mean_of_known, rounded
from ...evaluation.table import AREA_ORDER, Rows, figure
from ...face.shapes import REGIONS

INDEPENDENT, OTHER, SAME = CONDITIONS = ("independent", "other location", "same location")
PAPER_FPS = 8
"""Amounts of calibration are given in seconds of the paper's cameras."""


@dataclass(frozen=True)
class WearerResult:
    name: str
    traits: dict[str, str]
    """The group that the wearer is in, by trait, such as 'skin': 'darker'."""
    scores: dict[str, Score]
    """By condition. A wearer recorded in one location has no 'other location'."""
    calibration_frames: int
    curve: dict[float, dict[str, float]]
    """Errors in mm by seconds of calibration and condition."""
    picture: tuple[bytes, str]
    """A sample frame as JPEG, and its caption."""


@dataclass(frozen=True)
class Difference:
    first: str
    second: str
    wearers: int
    paired_p: float
    unpaired_p: float


@dataclass(frozen=True)
class Results:
    wearers: list[WearerResult]

    @property
    def conditions(self) -> list[str]:
        return [name for name in CONDITIONS if self._scores(name)]

    def errors(self, condition: str) -> dict[str, Estimate]:
        errors = [score.error_mm for score in self._scores(condition)]
        return {area: Estimate.of(error[area] for error in errors) for area in AREA_ORDER}

    def correlations(self, condition: str) -> dict[str, Estimate]:
        rs = [{**score.region_r, "mean": score.mean_r} for score in self._scores(condition)]
        return {name: Estimate.of(r[name] for r in rs) for name in (*REGIONS, "mean")}

    def shape_r(self, condition: str) -> Floats:
        by_wearer = np.array([score.shape_r for score in self._scores(condition)])
        return np.array([mean_of_known(shape) for shape in by_wearer.T])

    def curve(self, condition: str) -> dict[float, Estimate]:
        """Return the error by seconds of calibration, at the amounts that every wearer has."""
        wearers = [wearer for wearer in self.wearers if condition in wearer.scores]
        amounts = set.intersection(*(set(wearer.curve) for wearer in wearers))
        curve = {
            seconds: Estimate.of(wearer.curve[seconds][condition] for wearer in wearers)
            for seconds in amounts
        }
        studied = float(np.median([wearer.calibration_frames for wearer in wearers])) / PAPER_FPS
        return dict(sorted({**curve, studied: self.errors(condition)["all"]}.items()))

    def differences(self) -> Iterator[Difference]:
        """Yield two-sided t-tests of the overall error between conditions."""
        for pair in combinations(self.conditions, 2):
            wearers = [wearer for wearer in self.wearers if set(pair) <= set(wearer.scores)]
            first, second = (
                np.array([wearer.scores[name].error_mm["all"] for wearer in wearers])
                for name in pair
            )
            if len(wearers) > 1 and np.ptp(first - second) > 1e-9:
                paired, unpaired = stats.ttest_rel(first, second), stats.ttest_ind(first, second)
                yield Difference(*pair, len(wearers), float(paired.pvalue), float(unpaired.pvalue))

    def groups(self) -> dict[str, "Results"]:
        """Return the results of each group of wearers, such as 'darker skin'."""
        found = sorted({trait for wearer in self.wearers for trait in wearer.traits.items()})
        return {
            f"{group} {trait}": Results([w for w in self.wearers if w.traits.get(trait) == group])
            for trait, group in found
        }

    def error_rows(self) -> Rows:
        rows = [["Error, mm", *AREA_ORDER, "r"]]
        for name in self.conditions:
            estimates = [*self.errors(name).values(), self.correlations(name)["mean"]]
            rows.append([name, *map(str, estimates)])
        for name, estimates_by_area in self._baselines().items():
            rows.append([name, *map(str, estimates_by_area.values()), "-"])
        return rows

    def difference_rows(self) -> Rows:
        return [
            ["t-test", "wearers", "p, paired", "p, unpaired"],
            *(
                [
                    f"{test.first} against {test.second}",
                    str(test.wearers),
                    f"{test.paired_p:.2g}",
                    f"{test.unpaired_p:.2g}",
                ]
                for test in self.differences()
            ),
        ]

    def group_rows(self) -> Rows:
        return [
            ["Error, mm", "wearers", *self.conditions],
            *(
                [name, str(len(group.wearers))]
                + [str(group.errors(condition)["all"]) for condition in self.conditions]
                for name, group in self.groups().items()
            ),
        ]

    def wearer_rows(self) -> Rows:
        rows = [["Error, mm", "calibration frames", *self.conditions]]
        for wearer in self.wearers:
            errors = {name: score.error_mm["all"] for name, score in wearer.scores.items()}
            cells = (figure(errors.get(name, np.nan)) for name in self.conditions)
            rows.append([wearer.name, str(wearer.calibration_frames), *cells])
        return rows

    def to_json(self) -> dict[str, Any]:
        return {
            "conditions": self._conditions_to_json(),
            "baselines_mm": {name: _plain(mm) for name, mm in self._baselines().items()},
            "t_tests": [vars(difference) for difference in self.differences()],
            "curve_mm": {
                name: _plain(self.curve(name)) for name in self.conditions if name != INDEPENDENT
            },
            "groups": {name: group._conditions_to_json() for name, group in self.groups().items()},
            "wearers": {
                wearer.name: {name: score.to_json() for name, score in wearer.scores.items()}
                for wearer in self.wearers
            },
        }

    def _conditions_to_json(self) -> dict[str, Any]:
        return {
            name: {"error_mm": _plain(self.errors(name)), "r": _plain(self.correlations(name))}
            for name in self.conditions
        }

    def _baselines(self) -> dict[str, dict[str, Estimate]]:
        scores = self._scores(INDEPENDENT)
        baselines = {
            "best constant pose": [score.constant_mm for score in scores],
            "rest pose": [score.rest_mm for score in scores],
        }
        return {
            name: {area: Estimate.of(error[area] for error in errors) for area in AREA_ORDER}
            for name, errors in baselines.items()
        }

    def _scores(self, condition: str) -> list[Score]:
        return [wearer.scores[condition] for wearer in self.wearers if condition in wearer.scores]


def _plain(estimates: dict[Any, Estimate]) -> dict[str, dict[str, float | None]]:
    return {str(name): rounded(vars(estimate).items()) for name, estimate in estimates.items()}

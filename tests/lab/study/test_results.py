import json

import numpy as np
import pytest

from spectracle_addon.evaluation.scores import score_take
from spectracle_addon.face.shapes import COUNT, INDEX
from spectracle_addon.face.take import Take
from spectracle_addon.lab.study.results import INDEPENDENT, OTHER, Results, WearerResult


def off_by(mm, frames):
    times, jaw = np.arange(frames) / 8, np.eye(COUNT)[INDEX["jawOpen"]]
    truth = np.tile(jaw * mm / 7.26025, (frames, 1))
    return score_take(Take(times, truth), Take(times, truth * 0))


def wearer(skin, frames, before, after):
    scores = {INDEPENDENT: off_by(before, frames), OTHER: off_by(after, frames)}
    return WearerResult(skin + str(frames), {"skin": skin}, scores, 88, {0: {OTHER: before}}, None)


RESULTS = Results(
    [wearer("lighter", 5, 2, 1.2), wearer("lighter", 50, 3, 1), wearer("darker", 500, 4, 0.8)]
)


def test_each_wearer_counts_once_however_long_their_clips():
    assert str(RESULTS.errors(INDEPENDENT)["all"]) == "3.00 ± 0.58"
    assert RESULTS.group_rows()[1:] == [
        ["darker skin", "1", "4.00", "0.80"],
        ["lighter skin", "2", "2.50 ± 0.50", "1.10 ± 0.10"],
    ]


def test_t_tests_give_the_tabulated_values():
    # t is 2.887 with 2 degrees of freedom, and 3.397 with 4.
    (difference,) = RESULTS.differences()
    assert difference.paired_p == pytest.approx(0.1020, abs=1e-4)
    assert difference.unpaired_p == pytest.approx(0.0274, abs=1e-4)


def test_the_curve_runs_from_no_calibration_to_the_studied_amount():
    curve = json.loads(json.dumps(RESULTS.to_json(), allow_nan=False))["curve_mm"][OTHER]
    means = {float(seconds): point["mean"] for seconds, point in curve.items()}
    assert means == pytest.approx({0: 3, 11: 1}, abs=1e-4)

import json

import numpy as np
import pytest
from support.performances import as_tracked, performance

from spectracle_addon.evaluation.estimates import Estimate
from spectracle_addon.evaluation.pairing import pair
from spectracle_addon.evaluation.scores import pool, score_take
from spectracle_addon.face.resampling import resample
from spectracle_addon.face.shapes import COUNT, INDEX
from spectracle_addon.face.take import Take

TRUTH = performance(1, seconds=20)


@pytest.mark.parametrize(("fps", "frames"), [(8, 160), (30, 600), (60, 1200), (120, 1200)])
def test_frames_are_paired_by_time_at_the_slower_rate(fps, frames):
    score = score_take(TRUTH, resample(TRUTH, np.arange(20 * fps) / fps))
    assert score.frames == pytest.approx(frames, abs=1)
    assert score.error_mm["all"] < 0.01
    assert score.missing_share < 0.01


@pytest.mark.parametrize("fps", [8, 60])
@pytest.mark.parametrize("how", ["empty", "absent"])
def test_a_missing_prediction_scores_as_rest_and_is_counted(fps, how):
    truth = Take(TRUTH.times, np.tile(np.eye(COUNT)[INDEX["jawOpen"]], (len(TRUTH), 1)))
    prediction = resample(truth, np.arange(20 * fps) / fps)
    lost = (prediction.times >= 5) & (prediction.times < 10)
    prediction.weights[lost] = np.nan
    score = score_take(truth, prediction if how == "empty" else prediction.select(~lost))
    assert score.missing_share == pytest.approx(0.25, abs=0.01)
    assert score.error_mm["all"] == pytest.approx(7.260 * score.missing_share, abs=1e-3)


def test_one_lucky_row_does_not_stand_for_a_whole_take():
    assert score_take(TRUTH, TRUTH.select(slice(0, 1))).missing_share > 0.99


def test_frames_with_no_truth_are_left_out():
    weights = TRUTH.weights.copy()
    weights[100:400] = np.nan
    assert len(pair(Take(TRUTH.times, weights), TRUTH).times) == 900


def test_r_agrees_with_numpy():
    prediction = as_tracked(TRUTH, TRUTH.times, noise=0.2)
    expected = np.corrcoef(TRUTH.weights.T, prediction.weights.T).diagonal(COUNT)
    np.testing.assert_allclose(score_take(TRUTH, prediction).shape_r, expected, atol=1e-6)


def test_a_still_shape_has_no_r_and_a_flat_prediction_scores_zero():
    truth, prediction = TRUTH.weights.copy(), TRUTH.weights.copy()
    truth[:, INDEX["tongueOut"]] *= 0.02
    prediction[:, INDEX["jawOpen"]] = 0.37
    score = score_take(Take(TRUTH.times, truth), Take(TRUTH.times, prediction))
    figures = json.loads(json.dumps(score.to_json(), allow_nan=False))["r"]
    assert figures["tongue"] is None
    assert figures["shapes"]["jawOpen"] == 0
    assert figures["mean"] == pytest.approx(50 / 51)


def test_pooled_clips_score_as_one_take():
    prediction = as_tracked(TRUTH, TRUTH.times)
    parts = [slice(0, 200), slice(200, None)]
    pooled = pool([score_take(TRUTH.select(part), prediction.select(part)) for part in parts])
    whole = score_take(TRUTH, prediction)
    assert pooled.frames == whole.frames
    for figure in ("error_mm", "rest_mm", "constant_mm", "region_r"):
        assert getattr(pooled, figure) == pytest.approx(getattr(whole, figure), abs=1e-5)


def test_standard_error():
    assert str(Estimate.of([1, 2, 3, np.nan])) == "2.00 ± 0.58"
    assert str(Estimate.of([1])) == "1.00"

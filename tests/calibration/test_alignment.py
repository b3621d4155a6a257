from dataclasses import replace

import numpy as np
import pytest
from support.performances import as_tracked, performance

from spectracle_addon.calibration.alignment import align, find_alignment
from spectracle_addon.calibration.cleaning import clean
from spectracle_addon.face.shapes import MIRROR
from spectracle_addon.face.take import Take
from spectracle_addon.formats.takes import read_take
from spectracle_addon.refusal import Refusal

FOOTAGE_TIMES = 6 + np.arange(40 * 8) / 8


def recorded(take, start, seconds=40):
    part = take.select((take.times >= start) & (take.times < start + seconds))
    return Take(part.times - start, part.weights)


def with_clock(take, start):
    return replace(take, clock=take.times + start)


@pytest.mark.parametrize("fps", [30, 60])
@pytest.mark.parametrize("offset", [-5, -1.37, 0.2, 3.06, 5])
def test_blinks_alone_give_the_offset_within_60_ms(offset, fps):
    face = performance(abs(round(offset * 10)), 52, fps, expressions=False)
    found = find_alignment(recorded(face, 6 + offset), as_tracked(face, FOOTAGE_TIMES))
    assert found.offset == pytest.approx(offset, abs=0.06)


def test_a_real_performance_aligns(reference_data):
    face = read_take(reference_data / "motion/alexdjulin/alex_rom_3.csv")
    found = find_alignment(recorded(face, 10.4), as_tracked(face, FOOTAGE_TIMES, noise=0.1))
    assert found.offset == pytest.approx(4.4, abs=0.06)


def test_mirrored_labels_and_a_face_that_never_blinks_still_align():
    face = performance(2, 52, blinks=False)
    labels = recorded(Take(face.times, face.weights[:, MIRROR]), 8)
    assert find_alignment(labels, as_tracked(face, FOOTAGE_TIMES)).offset == pytest.approx(2, 0.03)


def metronome(period):
    face = performance(0, 52, blinks=False, expressions=False)
    face.weights[face.times % period < 0.2, ::7] = 1
    return face


STILL = performance(0, 52, blinks=False, expressions=False)


@pytest.mark.parametrize(
    ("labels", "filmed"),
    [
        pytest.param(STILL, STILL, id="a still face"),
        pytest.param(performance(1, 52), STILL, id="still footage"),
        pytest.param(performance(1, 52), performance(2, 52), id="another performance"),
        pytest.param(metronome(2), metronome(2), id="blinks like clockwork"),
        pytest.param(metronome(30), metronome(30), id="one blink"),
    ],
)
def test_nothing_to_align_on_is_refused(labels, filmed):
    with pytest.raises(Refusal, match="--offset"):
        align(recorded(labels, 5), as_tracked(filmed, FOOTAGE_TIMES))


def test_clocks_bring_distant_starts_together_and_blinks_correct_them():
    face = performance(3, 120, 30)
    tracked = with_clock(as_tracked(face, FOOTAGE_TIMES + 64), 1070 + 1.5)
    assert find_alignment(with_clock(face, 1000), tracked).offset == pytest.approx(-70, abs=0.03)


def test_unrelated_clocks_are_ignored():
    face = performance(3, 52, 30)
    tracked = with_clock(as_tracked(face, FOOTAGE_TIMES), 1.7e9)
    assert find_alignment(with_clock(face, 36000), tracked).offset == pytest.approx(-6, abs=0.03)


def test_labels_of_drawn_frames_may_keep_the_times_of_their_take():
    face = performance(4, 120, 30)
    labels = face.select(np.random.default_rng(0).permutation(len(face)) < 88)
    tracked = replace(as_tracked(labels, labels.times), times=np.arange(88) / 30)
    np.testing.assert_array_equal(align(labels, tracked).times, tracked.times)


def test_a_given_offset_is_added_and_nothing_is_searched():
    aligned = align(STILL, as_tracked(STILL, FOOTAGE_TIMES), offset=1.25)
    np.testing.assert_array_equal(aligned.times, STILL.times + 1.25)


def test_cleaning_counts_each_frame_under_its_first_rule():
    labels = performance(0, 10, 30)
    labels.weights[(labels.times >= 1.95) & (labels.times < 2.95)] = np.nan
    labels = labels.select((labels.times < 4.95) | (labels.times >= 5.45))
    times = np.arange(88) / 8
    cleaned = clean(times, labels, shows_face=(times < 7) | (times >= 7.25))
    assert cleaned.dropped == {
        "at the start": 3,
        "with no label near in time": 4 + 8,
        "with an empty label": 8,
        "with no face": 2,
    }
    assert len(cleaned.rows) == len(cleaned.labels) == 63
    assert not np.isnan(cleaned.labels).any()

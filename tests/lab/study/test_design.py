import pytest

from spectracle_addon.formats.recordings import Clip
from spectracle_addon.lab.study.design import make_folds


def clip(wearer, name, **facts):
    return Clip(wearer, name, (), facts=facts)


def test_roles_say_which_clip_calibrates():
    clips = [
        clip("ann", "a", role="test", location="Indoors"),
        clip("ann", "b", role="calibration", location="indoors"),
        clip("ann", "c", role="test", location="outdoors"),
        clip("ann", "d", role="check"),
        clip("bo", "a", role="test"),
    ]
    ann, bo = make_folds(clips, seed=0)
    assert (ann.calibration, ann.share, ann.others) == (clips[1], 1, clips[4:])
    assert [ann.condition(test) for test in ann.tests] == ["same location", "other location"]
    assert bo.condition(clips[4]) is None


def test_without_roles_a_tenth_of_a_random_clip_calibrates_and_is_not_tested_on():
    clips = [clip("ann", name) for name in "abcde"]
    folds = [make_folds(clips, seed)[0] for seed in range(6)]
    assert len({fold.calibration.name for fold in folds}) > 1
    for fold in folds:
        assert (fold.share, fold.tests) == (0.1, clips)
        assert [test for test in clips if not fold.condition(test)] == [fold.calibration]


@pytest.mark.parametrize(("tone", "group"), [(3, "lighter"), ("IV", "darker"), ("olive", "olive")])
def test_skin_tones_are_grouped_as_in_the_paper(tone, group):
    assert make_folds([clip("ann", "a", skin_tone=tone)], 0)[0].traits == {"skin": group}

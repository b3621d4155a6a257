import cv2
import numpy as np

from spectracle_addon.cameras.footage import open_footage
from spectracle_addon.cli import main
from spectracle_addon.formats.recordings import read_recordings
from spectracle_addon.formats.takes import read_take


def simulate(folder, *options):
    assert main(["simulate", "-o", str(folder), "--frames", "3", "--size", "96", *options]) == 0
    return read_recordings(folder)


def test_it_writes_labelled_pairs_and_a_sheet(tmp_path):
    clips = simulate(tmp_path / "set", "--wearers", "2", "--sheet", str(tmp_path / "sheet.png"))
    frames = list(open_footage(clips[1].footage, pair=True))
    assert [image.shape for image in frames[0].images] == [(96, 96, 3)] * 2
    assert np.allclose(read_take(clips[1].labels).times, [frame.time for frame in frames])
    assert clips[1].facts["rendered"] is True
    assert cv2.imread(str(tmp_path / "sheet.png")).any()


def test_a_seed_gives_the_same_clips_even_after_an_interruption(tmp_path):
    whole = simulate(tmp_path / "whole", "--wearers", "2")
    simulate(tmp_path / "resumed", "--wearers", "1")
    resumed = simulate(tmp_path / "resumed", "--wearers", "2")
    other = simulate(tmp_path / "other", "--wearers", "2", "--seed", "1")
    content = [clips[1].footage[0].read_bytes() for clips in (whole, resumed, other)]
    assert content[0] == content[1] != content[2]


def test_missing_assets_are_named(tmp_path, capsys):
    assert main(["simulate", "-o", str(tmp_path / "set"), "--assets", str(tmp_path)]) == 2
    assert "ict-facekit.tar.xz is missing" in capsys.readouterr().err

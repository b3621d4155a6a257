import numpy as np
from support.takes import assert_same, random_take

from spectracle_addon.cli import main
from spectracle_addon.face.shapes import MIRROR
from spectracle_addon.formats.takes import read_take, write_take


def test_there_and_back_in_a_mirror(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_take(take := random_take(), tmp_path / "a.csv")
    assert main(["convert", "a.csv", "-o", "b.csv", "--format", "livelink", "--mirror"]) == 0
    mirrored = read_take(tmp_path / "b.csv")
    np.testing.assert_allclose(mirrored.weights, take.weights[:, MIRROR], atol=1e-4)
    assert main(["convert", "b.csv", "-o", "c.csv", "--mirror"]) == 0
    assert_same(read_take(tmp_path / "c.csv"), take)


def test_the_file_inside_a_take_folder_is_never_overwritten(tmp_path, capsys):
    write_take(random_take(), tmp_path / "a.csv", "livelink")
    (tmp_path / "take.json").write_text("{}")
    for command in ("convert", "track"):
        assert main([command, str(tmp_path), "-o", str(tmp_path / "a.csv")]) == 2
        assert "also an input" in capsys.readouterr().err


def test_a_rate_may_be_a_fraction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("frame,jawOpen\n0,0\n30000,1\n")
    assert main(["convert", "a.csv", "-o", "b.csv", "--input-fps", "30000/1001"]) == 0
    assert read_take(tmp_path / "b.csv").duration == 1001

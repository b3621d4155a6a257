import json
from pathlib import Path

import pytest
from support.recordings import record

from spectracle_addon.capture.labelled import label_clip
from spectracle_addon.capture.source import Source
from spectracle_addon.cli import main
from spectracle_addon.formats.recordings import read_recordings
from spectracle_addon.headset import learner
from spectracle_addon.headset.model import FILE
from spectracle_addon.lab.study.design import make_folds
from spectracle_addon.lab.study.training import Training
from spectracle_addon.lab.training.fit import Settings
from spectracle_addon.models.network import Network


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    for seed, (wearer, tone) in enumerate([("ann", 2), ("bo&co", 5)]):
        facts = {"seed": seed, "skin_tone": tone, "rendered": True, "aligned": True}
        record(folder, wearer, "a", 28, role="calibration", location="indoors", **facts)
        record(folder, wearer, "b", 9, role="test", location="indoors", **facts)
        record(folder, wearer, "c", 7, role="test", location="outdoors", **facts)
    (folder / "ann/broken.mp4").write_text("no video")
    (folder / "ann/broken.csv").write_bytes((folder / "ann/b.csv").read_bytes())
    return folder


def test_the_study_scores_three_conditions_and_goes_on_past_a_bad_clip(
    recordings, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(learner, "STEPS", 3)
    report = tmp_path / "study.html"
    assert (
        main(["study", str(recordings), "-o", str(report), "--curve", "2.5", "60", "--json"]) == 3
    )
    result = json.loads(capsys.readouterr().out)
    frames = {name: score["frames"] for name, score in result["wearers"]["ann"].items()}
    assert frames == {"independent": 10, "same location": 6, "other location": 4}
    assert result["failed"] == ["ann/broken"]
    assert list(result["curve_mm"]["other location"]) == ["0.0", "2.5", "3.125"]
    assert list(result["groups"]) == ["darker skin", "lighter skin"]
    assert "all renders" in result["footage"]
    page = report.read_text("utf-8")
    assert (page.count("data:image/svg"), page.count("data:image/jpeg")) == (3, 2)
    assert "bo&amp;co" in page

    main(["evaluate", *[str(recordings / "ann")] * 2, "--smoothing", "0", "--json"])
    clips = json.loads(capsys.readouterr().out)["clips"]
    evaluated = 0.6 * clips["b"]["error_mm"]["all"] + 0.4 * clips["c"]["error_mm"]["all"]
    studied = result["wearers"]["ann"]["independent"]["error_mm"]["all"]
    assert studied == pytest.approx(evaluated, abs=0.01)


def test_the_papers_calibration_mixes_in_as_many_frames_of_other_wearers(recordings, tmp_path):
    fold = make_folds(read_recordings(recordings), 0)[0]
    training = Training(
        Settings(epochs=0.1, loss="paper", start=FILE, batch=8), tmp_path, print, 0.2
    )
    options = training.leave_out(fold, Source(("unused",)))
    cleaned = label_clip(fold.calibration)
    calibrated = training.calibrate(fold, cleaned.rows[::5], cleaned.labels[::5])["headset"]
    # Each frame gives two examples, one of each side.
    assert Network.load(Path(options.model)).facts["origin"]["examples"] == 2 * (25 + 6 + 4)
    assert Network(calibrated).facts["origin"]["examples"] == 2 * (5 + 5)

"""What the panel's main buttons do: start, bake and calibrate."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np

from ...calibration.prompts import PROMPTS
from ...face.take import Take
from ...refusal import Refusal
from .. import user_files
from ..ui.choices import bake_as_chosen, rig_from
from ..ui.source import STORED_SOURCES, source_from
from . import status
from .session import Session, scene_finder
from .status import now
from .tasks import run_task


def start_capture(scene: Any) -> Session:
    settings = scene.spectracle
    stored = settings.source in STORED_SOURCES
    source = replace(source_from(settings), realtime=stored, loop=stored)
    arguments = {
        "shown_smoothing": settings.smoothing if settings.lag_free else 0.0,
        "landmarks": any(wants() for wants in status.wants_landmarks),
    }
    session = Session(scene, "capture.live.streaming:run", source, arguments, _source_ended)
    session.update_output()
    return session


def bake_source(scene: Any, *, wait: bool) -> None:
    """Track the chosen file in a worker, then bake it."""
    if scene.spectracle.source not in STORED_SOURCES:
        raise Refusal("Only a file can be baked. For a live source, press Start and Record.")
    source = source_from(scene.spectracle)
    rig_from(scene)  # Better refused now than after minutes of tracking.
    find_scene, scratch = scene_finder(scene), TemporaryDirectory(prefix="spectracle-")
    arrays = Path(scratch.name, "take.npz")

    def finish(_result: None) -> str:
        with np.load(arrays) as stored:
            take = Take(**stored)
        name = Path(source.inputs[0]).stem
        return bake_as_chosen(take, name, find_scene(), inputs=source.inputs).summary()

    arguments = {"source": source.to_json(), "output": str(arrays)}
    run_task("Baking", "capture.live.jobs:track", arguments, finish, wait, scratch)


def calibrate(scene: Any, performer: str, *, wait: bool) -> None:
    """Make a profile, and choose it if it tracks better. Earlier profiles are kept."""
    settings = scene.spectracle
    # Calibration starts from the shipped model, or the chosen one, and never from a profile.
    source = replace(source_from(settings), profile=None, head=None)
    profile = user_files.new_file(user_files.PROFILES, performer, user_files.PROFILE)
    arguments: dict[str, Any] = {"output": str(profile)}
    find_scene, was_live = scene_finder(scene), now.session is not None

    def finish(result: dict[str, Any]) -> str:
        if result["helped"]:
            find_scene().spectracle.profile = profile.stem
        if was_live:
            start_capture(find_scene())
        return str(result["summary"])

    if now.session:
        now.session.stop()
    if source.is_live:
        job = "capture.live.jobs:calibrate_live"
        Session(scene, job, source, arguments, finish, calibrating=True)
    else:
        labels = bpy.path.abspath(settings.labels) if settings.labels else PROMPTS
        arguments |= {"source": source.to_json(), "labels": labels}
        run_task("Calibrating", "capture.live.jobs:calibrate_from_files", arguments, finish, wait)


def _source_ended(_result: None) -> str:
    return "The source has ended."

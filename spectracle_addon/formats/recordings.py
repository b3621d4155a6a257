"""The recordings folder that `record` and `simulate` write, and `train` and `study` read.

WEARER/CLIP.mp4, or WEARER/CLIP/left/ and WEARER/CLIP/right/ with images
WEARER/CLIP.csv     labels: a take in any format
WEARER/CLIP.pts     optional: each frame's time
WEARER/CLIP.json    optional: facts, such as {"version": 1, "location": "indoors"}
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..outputs import replacing
from ..refusal import Refusal

VERSION = 1
MAX_FACTS_BYTES = 1 << 20

_VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".avi", ".webm", ".h264")


@dataclass(frozen=True)
class Clip:
    wearer: str
    name: str
    footage: tuple[Path, ...]
    """One input, or the left camera's and then the right's."""
    labels: Path | None = None
    facts: dict[str, Any] = field(default_factory=dict)


def read_recordings(folder: Path) -> list[Clip]:
    """Return every clip, by wearer and name. The folder may also be one wearer's own."""
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder. Give a folder of wearers and their clips.")
    own = read_wearer(folder)
    if any(clip.labels for clip in own):
        return own
    clips = [clip for child in _visible(folder) if child.is_dir() for clip in read_wearer(child)]
    if not clips:
        raise Refusal(
            f"{folder} holds no clips. Lay it out as WEARER/CLIP.mp4 and WEARER/CLIP.csv."
        )
    return clips


def read_wearer(folder: Path) -> list[Clip]:
    """Return the clips in one wearer's folder."""
    return [clip for path in _visible(folder) if (clip := read_clip(path))]


def read_clip(path: Path) -> Clip | None:
    """Return the clip whose footage is at `path`, or None if that is no clip's footage."""
    name, footage = path.name, tuple(path / side for side in ("left", "right"))
    if path.is_file() and path.suffix.lower() in _VIDEO_SUFFIXES:
        name, footage = path.stem, (path,)
    elif (path / "frames").is_dir():
        footage = (path / "frames",)
    elif not all(side.is_dir() for side in footage):
        return None
    labels, facts = path.with_name(f"{name}.csv"), path.with_name(f"{name}.json")
    return Clip(
        wearer=path.resolve().parent.name,
        name=name,
        footage=footage,
        labels=labels if labels.is_file() else None,
        facts=_read_facts(facts) if facts.is_file() else {},
    )


def write_facts(facts: Mapping[str, Any], path: Path) -> None:
    with replacing(path) as scratch:
        text = json.dumps({"version": VERSION, **facts}, indent=2)
        scratch.write_text(text + "\n", encoding="utf-8")


def _read_facts(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_FACTS_BYTES:
        raise Refusal(f"{path} is larger than a clip's facts may be (1 MiB). Remove it.")
    try:
        facts = {**json.loads(path.read_bytes())}
        if facts.get("version", VERSION) > VERSION:
            raise Refusal(f"{path} was written by a newer Spectracle. Upgrade to read it.")
    except (ValueError, TypeError, RecursionError) as error:
        raise Refusal(f"{path} is not a JSON object of facts ({error}). Mend it.") from error
    return facts


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))

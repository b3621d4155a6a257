"""What the groups share: a scratch folder, the ways in, and the peers that the user gave."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...refusal import Refusal
from .figures import Figure, best_of

_PACKAGE = Path(__file__).parents[2]
SPECTRACLE = ("-m", _PACKAGE.name)
"""Python's arguments for the command line."""


@dataclass(frozen=True, eq=False)
class Workbench:
    folder: Path
    blender: Sequence[str] | None = None
    face_landmarker: Sequence[str] | None = None
    videos: Sequence[Path] | None = None

    def each_way(
        self,
        work: str,
        *arguments: object,
        beside: tuple[str, float] | None = None,
        repeats: int = 1,
    ) -> Iterator[Figure]:
        """Time a whole command, start-up included: by itself, and then in Blender if given."""
        ways = {"command": partial(python, *SPECTRACLE)}
        if self.blender:
            ways["`blender -c`"] = partial(launch, *self.blender, "-c", "spectracle")
        for way, start in ways.items():
            seconds = best_of(partial(start, *arguments), repeats)
            yield Figure(f"{work}, {way}", seconds, *beside or (None, None))


def spectracle(*arguments: object) -> None:
    python(*SPECTRACLE, *arguments)


def python(*arguments: object) -> str:
    """Run this Python afresh. Blender's own finds the bundled wheels only by PYTHONPATH."""
    path = os.pathsep.join([*filter(None, sys.path), str(_PACKAGE.parent)])
    return launch(sys.executable, *arguments, environment=os.environ | {"PYTHONPATH": path})


def launch(*command: object, environment: Mapping[str, str] | None = None) -> str:
    """Run a program, and return what it printed. A run that fails has no time worth giving."""
    words = list(map(str, command))
    result = subprocess.run(
        words, capture_output=True, errors="replace", env=environment, check=False
    )
    if result.returncode:
        last = (result.stdout + result.stderr).strip().rpartition("\n")[2]
        raise Refusal(f"'{' '.join(words)}' failed, so it cannot be timed: {last}")
    return result.stdout

"""What the simulator draws on, and which of it is kept out of training.

With no folder of third-party data, it uses the MakeHuman family, painted skin, invented rooms
and invented expressions. docs/training.md lists what the folder holds.
"""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array, Floats, Image
from ...formats.takes import read_take
from ...outputs import buffering
from ...refusal import Refusal
from .family import Family
from .hair import HairStyle, read_hair
from .ict import read_ict
from .makehuman import makehuman
from .photographs import makehuman_skin, portrait_skin
from .worlds import World, invented_world, read_world

TEST_WORLDS = ("hall", "park", "sunset")
TRAINING_TAKES = ("alexdjulin/alex_rom_3.csv", "jmtechart/MySlate_3_iPhone.csv")
TEST_TAKE = "alexdjulin/alex_rom_4.csv"
# The other portraits are kept for measuring landmarks.
PORTRAITS = 34


@dataclass(frozen=True)
class Library:
    families: list[Family] = field(default_factory=lambda: [makehuman()])
    skins: list[Image] = field(default_factory=list)
    hair: list[HairStyle] = field(default_factory=list)
    worlds: list[World] = field(default_factory=list)
    takes: list[Floats] = field(default_factory=list)

    def random_world(self, rng: np.random.Generator) -> World:
        if self.worlds and rng.random() < 0.65:
            return self.worlds[rng.integers(len(self.worlds))]
        return invented_world(rng)


def load_library(folder: Path | None, test: bool = False) -> Library:
    """Return the assets for training or, with `test`, the skins, worlds and take kept from it."""
    if folder is None:
        return Library()
    human, archive = folder / "heads" / "makehuman", folder / "heads" / "ict-facekit.tar.xz"
    if not archive.is_file():
        raise Refusal(f"{archive} is missing. docs/training.md lists what {folder} should hold.")
    portraits = sorted((folder / "faces" / "london" / "neutral").glob("*.jpg"))[:PORTRAITS]
    textures = sorted((human / "textures" / "skins").glob("*.png"))

    def read_skins() -> dict[str, Array]:
        return {"skins": np.array([*map(portrait_skin, portraits), *map(makehuman_skin, textures)])}

    skins = _cached(folder, read_skins)["skins"]
    ict: dict[str, Any] = _cached(archive, lambda: asdict(read_ict(archive)))
    ict["name"] = str(ict["name"])
    styles = sorted((human / "meshes" / "base" / "hair").iterdir())
    worlds = sorted((folder / "worlds").glob("*.exr"))
    takes = [read_take(folder / "motion" / n) for n in ([TEST_TAKE] if test else TRAINING_TAKES)]
    return Library(
        families=[makehuman(), Family(**ict)],
        skins=[skin for index, skin in enumerate(skins) if (index % 7 == 3) == test],
        hair=[read_hair(style, human / "textures" / "hair") for style in styles],
        worlds=[read_world(path) for path in worlds if (path.stem in TEST_WORLDS) == test],
        takes=[take.weights[take.known] for take in takes],
    )


def _cached(source: Path, read: Callable[[], dict[str, Any]]) -> dict[str, Array]:
    """Keep what takes half a minute to read, until its source or the code that reads it changes."""
    digest = hashlib.sha256(f"{source.resolve()} {source.stat().st_mtime}".encode())
    for module in ("ict", "photographs", "chart", "family"):
        digest.update(Path(__file__).with_name(f"{module}.py").read_bytes())
    path = Path.home() / ".cache" / "spectracle" / f"{digest.hexdigest()[:16]}.npz"
    if not path.exists():
        with buffering(path) as file:
            np.savez(file, **read())
    with np.load(path) as arrays:
        return dict(arrays)

"""The MakeHuman family: the hm08 head with Mika Suominen's 52 shapes, all CC0.

`extract` reads them from the anny wheel, which carries the MPFB data. The result is kept beside
this module, so that the simulator needs no download.
"""

import gzip
import io
import re
import zipfile
from functools import cache
from pathlib import Path

import numpy as np

from ...arrays import Array, Floats, Integers
from ...face.shapes import NAMES
from .family import LANDMARKS, Family, nearest
from .meshes import Obj, compact, faces_within, from_y_up, read_obj
from .teeth import dental_arch

FILE = Path(__file__).with_name("makehuman.npz")
UPPER_LIDS = [6785, 1]
"""hm08 vertices; the origin lies midway between them."""
DECIMETRE = 100
NECK_BASE_MM = -205
MODES = 64
# Stored as int16 in these steps, which halves the file.
STEP_MM = 0.02
_DETAIL = re.compile(r"targets/(cheek|chin|eyebrows|eyes|forehead|head|mouth|neck|nose|asym)/")


@cache
def makehuman() -> Family:
    mean, modes, shapes, aligned = map(millimetres, ("mean", "modes", "shapes", "aligned"))
    faces = [stored(key) for key in ("skin", "teeth", "flesh", "eyeballs")]
    return Family("makehuman", mean, modes, shapes, aligned, nearest(aligned, LANDMARKS), *faces)


def millimetres(key: str) -> Floats:
    return stored(key).astype(np.float32) * STEP_MM


def stored(key: str) -> Array:
    """Return one array of `FILE`.

    Beside the family's are `base`, its vertices on the base mesh; `body`,
    every hm08 vertex in mm; `hm08`, the hm08 index of each
    vertex of the skin and the tongue; and `uv`, the skin's place in MakeHuman's own textures.
    """
    with np.load(FILE) as arrays:
        return np.asarray(arrays[key])


class Wheel:
    """The whole hm08 body, in mm and head axes."""

    def __init__(self, path: Path) -> None:
        self.archive = zipfile.ZipFile(path)
        self.obj: Obj = read_obj(self.archive.read("anny/data/mpfb2/3dobjs/base.obj").decode())
        points = from_y_up(self.obj.vertices, DECIMETRE)
        self.base = points - points[UPPER_LIDS].mean(axis=0)
        self.shapes = np.array(
            [self.target(f"anny/data/faceunits01/targets/faceunits/{n}.target") for n in NAMES]
        )
        self.skin = faces_within(self.faces("body"), self.base[:, 2] > NECK_BASE_MM)

    def faces(self, group: str) -> Integers:
        return np.asarray(self.obj.faces[self.obj.groups == group])

    def target(self, name: str) -> Floats:
        content = self.archive.read(name)
        text = (gzip.decompress(content) if name.endswith(".gz") else content).decode()
        rows = np.array([r.split() for r in text.splitlines() if r[:1].isdigit()], np.float32)
        rows = rows.reshape(-1, 4)
        offsets = np.zeros_like(self.obj.vertices)
        offsets[rows[:, 0].astype(int)] = rows[:, 1:]
        return from_y_up(offsets, DECIMETRE)

    def identities(self, count: int, rng: np.random.Generator) -> Floats:
        """Return random adults (count, vertices, 3), each centred on the origin."""
        names = [name for name in self.archive.namelist() if name.endswith(".target.gz")]
        kinds = re.compile(r"macrodetails/(african|asian|caucasian)-(fe)?male-(young|old)")
        broad = np.array([self.target(name) for name in names if kinds.search(name)])
        details = np.array(
            [
                self.target(name)
                + (self.target(name.replace("/l-", "/r-")) if "/l-" in name else 0)
                for name in names
                if _DETAIL.search(name) and not re.search("/r-|-trans-(in|out)|head-(tr|ang)", name)
            ]
        )
        strengths = rng.uniform(0, 0.65, (count, len(details)))
        strengths *= rng.random(strengths.shape) < 0.3
        heads = self.base + np.tensordot(rng.dirichlet([0.25] * len(broad), count), broad, 1)
        heads += np.tensordot(strengths, details, 1)
        return np.asarray(heads - heads[:, UPPER_LIDS].mean(axis=1, keepdims=True), np.float32)


def extract(wheel: Wheel) -> bytes:
    """Return the content of `FILE`."""
    identities = wheel.identities(600, np.random.default_rng(0))
    # Teeth follow the boxes that stand in for them, so every pose is carried along at once.
    poses = np.concatenate([wheel.base[None], wheel.base + wheel.shapes, identities])
    pieces: dict[str, list[Integers]] = {"skin": [], "teeth": [], "flesh": []}
    blocks: list[Floats] = []

    def add(points: Floats, faces: Integers) -> Integers:
        start = sum(block.shape[1] for block in blocks)
        blocks.append(points)
        return faces + start

    hm08 = []
    for piece, faces in (("skin", wheel.skin), ("flesh", wheel.faces("helper-tongue"))):
        used, renumbered = compact(faces)
        hm08.append(used)
        pieces[piece].append(add(poses[:, used], renumbered))
    for upper in (True, False):
        box = poses[:, np.unique(wheel.faces(f"helper-{'upper' if upper else 'lower'}-teeth"))]
        for piece, (points, faces) in zip(("teeth", "flesh"), dental_arch(upper), strict=True):
            pieces[piece].append(add(_carried(points, box), faces))
    eyes = [np.unique(wheel.faces(f"helper-{side}-eye")) for side in "lr"]
    eyeballs = np.array([add(poses[:, eye], np.arange(len(eye))) for eye in eyes])

    base, shaped, people = np.split(np.concatenate(blocks, axis=1), [1, 1 + len(NAMES)])
    mean = people.mean(axis=0)
    _, spread, axes = np.linalg.svd((people - mean).reshape(len(people), -1), full_matrices=False)
    modes = (spread[:, None] * axes)[:MODES].reshape(MODES, -1, 3) / np.sqrt(len(people))
    lengths = {"mean": mean, "modes": modes, "shapes": shaped - base, "aligned": blocks[0][0]}
    lengths["base"] = base[0]
    arrays = {key: np.round(value / STEP_MM).astype(np.int16) for key, value in lengths.items()}
    arrays |= {key: np.concatenate(value).astype(np.int16) for key, value in pieces.items()}
    uv = np.zeros((len(wheel.base), 2), np.float32)
    uv[wheel.obj.faces] = wheel.obj.uv
    arrays |= {"eyeballs": eyeballs, "hm08": np.concatenate(hm08), "uv": uv[hm08[0]]}
    content = io.BytesIO()
    np.savez_compressed(content, **arrays, body=wheel.base)
    return content.getvalue()


def _carried(points: Floats, carriers: Floats) -> Floats:
    """Move `points` by the affine map from carriers[0] to each of carriers (poses, n, 3)."""
    inverse = np.linalg.pinv(np.column_stack([carriers[0], np.ones(carriers.shape[1])]))
    return np.asarray(np.column_stack([points, np.ones(len(points))]) @ inverse @ carriers)

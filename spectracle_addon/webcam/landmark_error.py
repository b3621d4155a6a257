"""The paper's measure: mean distance from placed points, over the interocular distance."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..cameras.choices import IMAGE_SUFFIXES
from ..cameras.images import read_image
from ..refusal import Notify, Refusal, ignore
from .canonical import VERTEX_COUNT, canonical_face, eye_centres
from .networks import load_follower

MAX_BYTES = 1 << 20
MAX_POINTS = 1000
SURFACE_STEPS = 4
PSYCHOMORPH_POINTS = 189
PSYCHOMORPH_CONTOURS = {
    "eyes": [*range(18, 34)],
    "brows": [*range(71, 87)],
    "nose": [55, *range(61, 71)],
    "lips": [*range(87, 109)],
    "jaw": [*range(125, 134)],
}
"""The contours that the paper annotates. The template's other points lie on hair, ears and neck,
or on bare skin."""


@dataclass(frozen=True)
class LandmarkError:
    photographs: int
    """How many were scored: the second half, less any in which no face was found."""
    missed: int
    points: int
    percent: dict[str, float]
    """Error by contour, and over "all" points, each matched to one place on the surface."""
    percent_at_vertices: dict[str, float]
    """The same with each point matched to a vertex, which adds the gaps between vertices."""


def measure(folder: Path, light: bool = False, notify: Notify = ignore) -> LandmarkError:
    """Match each point to the mesh on the first half of the portraits, and score the second."""
    portraits = _portraits(folder)
    placed = [read_points(points) for _, points in portraits]
    for (_, path), points in zip(portraits, placed, strict=True):
        if len(points) != len(placed[0]):
            raise Refusal(
                f"{path} has {len(points)} points, but {portraits[0][1].name} has "
                f"{len(placed[0])}. Keep one template in a folder."
            )
    contours = PSYCHOMORPH_CONTOURS if len(placed[0]) == PSYCHOMORPH_POINTS else {}
    used = sorted(set().union(*contours.values())) or list(range(len(placed[0])))

    meshes = _meshes([picture for picture, _ in portraits], light, notify)
    half = len(portraits) // 2
    matching, scored = (
        [
            (mesh, points)
            for mesh, points in zip(meshes[part], placed[part], strict=True)
            if len(mesh)
        ]
        for part in (slice(half), slice(half, None))
    )
    if not matching or not scored:
        raise Refusal(f"{folder}: no face was found in half of it. Give frontal portraits.")
    contours = {**contours, "all": used}

    def percent(steps: int) -> dict[str, float]:
        places = np.argmin(sum(_distances(*pair, steps) for pair in matching), axis=1)
        errors = np.array([_distances(*pair, steps)[range(len(places)), places] for pair in scored])
        return {name: 100 * float(errors[:, rows].mean()) for name, rows in contours.items()}

    missed = len(portraits) - half - len(scored)
    return LandmarkError(len(scored), missed, len(used), percent(SURFACE_STEPS), percent(1))


def read_points(path: Path) -> Floats:
    """Return the points (n, 2) of a Psychomorph .tem file or an iBUG .pts file, in pixels."""
    remedy = "Give a Psychomorph .tem or iBUG .pts file."
    if path.stat().st_size > MAX_BYTES:
        raise Refusal(f"{path} is too large for a list of points (1 MiB). {remedy}")
    is_ibug = path.suffix.lower() == ".pts"
    try:
        words = path.read_text(encoding="utf-8-sig").split()
        count = int(words[words.index("n_points:") + 1] if is_ibug else words[0])
        start = words.index("{") + 1 if is_ibug else 1
        points = np.array(words[start : start + 2 * count], float).reshape(count, 2)
    except (ValueError, IndexError, OverflowError) as error:
        raise Refusal(f"{path} is not a count followed by that many x y pairs. {remedy}") from error
    if not 0 < count <= MAX_POINTS or not np.isfinite(points).all():
        raise Refusal(f"{path} must hold 1 to {MAX_POINTS} finite points. {remedy}")
    return points - 1 if is_ibug else points  # iBUG counts pixels from 1.


def _portraits(folder: Path) -> list[tuple[Path, Path]]:
    files = sorted(path for path in folder.rglob("*") if not path.name.startswith("."))
    points = {p.with_suffix(""): p for p in files if p.suffix.lower() in (".tem", ".pts")}
    pairs = [
        (picture, points[picture.with_suffix("")])
        for picture in files
        if picture.suffix.lower() in IMAGE_SUFFIXES and picture.with_suffix("") in points
    ]
    if len(pairs) < 2:
        raise Refusal(
            f"{folder} is not a folder of marked portraits. Give at least two pictures, "
            "each beside a .tem or .pts file of the same name."
        )
    return pairs


def _meshes(pictures: Sequence[Path], light: bool, notify: Notify) -> list[Floats]:
    """Return each picture's mesh, which is empty if no face is found."""
    follower, meshes = load_follower(light=light), []
    for path in pictures:
        if (image := read_image(path)) is None:
            raise Refusal(f"{path} is not a readable image. Replace or remove it.")
        if (face := next(follower.faces(image), None)) is None:
            notify(f"No face was found in {path}.")
        meshes.append(face.landmarks[:VERTEX_COUNT] if face else np.empty((0, 3)))
    return meshes


def _distances(mesh: Floats, points: Floats, steps: int) -> Floats:
    """Return distances (points, places) in the picture, over the eyes' distance in space.

    The places are a grid on every quad, of `steps` cells a side.
    """
    quads = [face for face in canonical_face().faces if len(face) == 4]
    u, v = np.indices((steps + 1, steps + 1)).reshape(2, -1) / steps
    shares = np.column_stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v])
    places = (shares @ mesh[quads, :2]).reshape(-1, 2)
    interocular = np.linalg.norm(np.subtract(*eye_centres(mesh)))
    x, y = (points[:, None, axis] - places[:, axis] for axis in (0, 1))
    return np.asarray(np.sqrt(x * x + y * y) / interocular)

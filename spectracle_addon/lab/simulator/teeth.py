"""Teeth and gums for the MakeHuman head, whose own are only boxes."""

import numpy as np

from ...arrays import Floats, Integers
from .meshes import grid_faces, joined, sphere, unit

# Width and thickness in mm, from the central incisor to the second molar.
UPPER = ((8.6, 3.6), (6.8, 3.6), (7.4, 5.0), (7.0, 7.0), (6.8, 7.5), (10.0, 9.0), (9.5, 9.0))
LOWER = ((5.6, 3.4), (6.0, 3.4), (6.8, 4.6), (7.0, 6.5), (7.0, 7.0), (10.5, 9.0), (10.0, 9.0))


def dental_arch(upper: bool) -> tuple[tuple[Floats, Integers], tuple[Floats, Integers]]:
    """Return the teeth and the gum of one jaw, placed in the base mesh."""
    sizes = np.array(UPPER if upper else LOWER)
    front, half_width, bite, root = (-6.0, 28.0, -72.5, 1) if upper else (-2.5, 26.0, -71.5, -1)
    turn = np.linspace(0, 1.75, 60)
    curve = np.column_stack([half_width * np.sin(turn), front + 40 * (1 - np.cos(turn))])
    length = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(curve, axis=0), axis=1))])

    def on_arch(along: Floats, outward: Floats, height: Floats) -> Floats:
        def at(distance: Floats) -> Floats:
            x, y = (np.interp(abs(distance), length, column) for column in curve.T)
            return np.stack([x * np.sign(distance), y], -1)

        tangent = unit(at(along + 1) - at(along - 1))
        flat = at(along) + outward[..., None] * tangent[..., ::-1] * [1, -1]
        return np.concatenate([flat, height[..., None]], -1)

    ball, ball_faces = sphere(6, 8)
    block = np.sign(ball) * abs(ball) ** 0.45
    teeth = []
    for middle, (width, thickness) in zip(
        np.cumsum(sizes[:, 0]) - sizes[:, 0] / 2, sizes, strict=True
    ):
        for side in (1, -1):
            along = side * middle + block[:, 0] * width * 0.52
            height = bite + root * 5.6 + block[:, 2] * 5.6
            teeth.append((on_arch(along, -block[:, 1] * thickness / 2, height), ball_faces))

    reach = sizes[:, 0].sum()
    along, around = np.meshgrid(
        np.linspace(reach, -reach, 30), np.linspace(0, 2 * np.pi, 8, endpoint=False), indexing="ij"
    )
    girth = 3.4 + 3 * abs(along) / reach
    gum = on_arch(along, -girth * np.cos(around), bite + root * 14 + 6 * np.sin(around))
    return joined(teeth), joined([(gum.reshape(-1, 3), grid_faces(30, 8))])

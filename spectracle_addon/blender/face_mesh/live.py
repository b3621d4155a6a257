"""A mesh that follows the live camera."""

from collections.abc import Iterable
from typing import Any

from ...arrays import Floats
from ...webcam.canonical import VERTEX_COUNT
from ...webcam.pose import Lens
from ...webcam.surface import solid
from .objects import frame_like, set_vertices, under_camera


def follow(scene: Any, surfaces: Iterable[Any], landmarks: Floats, size: tuple[int, int]) -> None:
    matrix, vertices = solid(landmarks.astype(float), Lens(*size))
    for surface in surfaces:
        if len(surface.data.vertices) == VERTEX_COUNT:  # Unless it has been remodelled.
            surface.matrix_basis = under_camera(matrix)
            set_vertices(surface.data.vertices, vertices)
            surface.data.update()
            if scene.camera == surface.parent:
                frame_like(scene, *size)

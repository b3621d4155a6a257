"""The rasteriser's inner loops, compiled by numba.

Each vertex goes through the lens and triangles stay straight, which is exact enough for a mesh
as fine as a face. Directions are looked up in octahedral maps, which need no trigonometry.
Helpers take scalars, indices are unsigned and constants are float32: passing an array, allowing
for a negative index or widening to float64 would each cost more than the arithmetic.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy import float32, uint32

from ...arrays import Floats, Image, Integers

Function = TypeVar("Function", bound=Callable[..., Any])
Scalar = Any
SHADOW_CELLS = 64
SHADOW_CELL_MM = 4.0
# Light that skin blocks mostly comes back off that skin, redder.
BOUNCE = np.array([0.08, 0.11, 0.2], float32)
# Columns of the per-vertex values that `shade` interpolates.
LIGHT, SHINE, VALUES = 0, 3, 6
ZERO, HALF, ONE, TINY = float32(0), float32(0.5), float32(1), float32(1e-9)


def compiled(function: Function) -> Function:
    jit: Any = numba.njit
    inline = "always" if function.__name__.startswith("_") else "never"
    options = {"cache": True, "fastmath": True, "error_model": "numpy", "inline": inline}
    return cast(Function, jit(**options)(function))


@compiled
def vertex_normals(points: Floats, triangles: Integers) -> Floats:
    normals = np.zeros_like(points)
    for t in range(len(triangles)):
        a, b, c = uint32(triangles[t, 0]), uint32(triangles[t, 1]), uint32(triangles[t, 2])
        for axis, i, j in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            area = (points[b, i] - points[a, i]) * (points[c, j] - points[a, j])
            area -= (points[b, j] - points[a, j]) * (points[c, i] - points[a, i])
            normals[a, axis] += area
            normals[b, axis] += area
            normals[c, axis] += area
    for v in range(len(normals)):
        length = np.sqrt(normals[v, 0] ** 2 + normals[v, 1] ** 2 + normals[v, 2] ** 2) + TINY
        for axis in range(3):
            normals[v, axis] /= length
    return normals


@compiled
def _span(a: Scalar, b: Scalar, c: Scalar, size: int) -> tuple[Scalar, Scalar]:
    """Return the range of whole coordinates within a triangle's extent and the picture."""
    first = min(max(np.ceil(min(a, b, c)), ZERO), float32(size))
    return uint32(first), uint32(max(min(np.floor(max(a, b, c)) + ONE, float32(size)), first))


@compiled
def cover(
    at: Floats, triangles: Integers, both_sides: bool, depth: Floats, hits: Floats, bound: float
) -> int:
    """Find the pixels that triangles cover nearer than `depth`, and return how many.

    `at` is each vertex's pixel and depth; a triangle with a corner nearer than `bound` is left
    out. Each row of `hits` becomes x, y, depth, the triangle, and two barycentric weights.
    """
    count = 0
    for t in range(len(triangles)):
        a, b, c = uint32(triangles[t, 0]), uint32(triangles[t, 1]), uint32(triangles[t, 2])
        ax, ay, bx, by, cx, cy = at[a, 0], at[a, 1], at[b, 0], at[b, 1], at[c, 0], at[c, 1]
        area = (ax - cx) * (by - cy) - (ay - cy) * (bx - cx)
        if (area > 0 and not both_sides) or abs(area) < TINY:
            continue
        left, right = _span(ax, bx, cx, depth.shape[1])
        top, bottom = _span(ay, by, cy, depth.shape[0])
        az, bz, cz = at[a, 2], at[b, 2], at[c, 2]
        if left == right or min(az, bz, cz) < bound:
            continue
        scale = ONE / area
        for y in range(top, bottom):
            if count + depth.shape[1] > len(hits):
                return count
            for x in range(left, right):
                dx, dy = float32(x) - cx, float32(y) - cy
                wa = (dx * (by - cy) - dy * (bx - cx)) * scale
                wb = (dy * (ax - cx) - dx * (ay - cy)) * scale
                z = cz + wa * (az - cz) + wb * (bz - cz)
                # Always write, and count only a hit: a branch here is mispredicted half the time.
                hit = (min(wa, wb, ONE - wa - wb) >= float32(-1e-4)) & (z < depth[y, x])
                row = uint32(count)
                hits[row, 0], hits[row, 1], hits[row, 2] = x, y, z
                hits[row, 3], hits[row, 4], hits[row, 5] = t, wa, wb
                count += hit
    return count


@compiled
def keep_nearest(hits: Floats, depth: Floats) -> None:
    for h in range(len(hits)):
        y, x = uint32(hits[h, 1]), uint32(hits[h, 0])
        depth[y, x] = min(depth[y, x], hits[h, 2])


@compiled
def light_vertices(
    cells: Floats,
    normals: Floats,
    tint: Floats,
    casters: Integers,
    lamps: Floats,
    colours: Floats,
    hits: Floats,
) -> Floats:
    """Return (vertices, 4): the light that leaves each vertex, and how open its sky is.

    `cells` are vertices in shadow-map cells. `lamps` is (lamps, 3, 3): right, down and forward.
    """
    lit, blocked, at = np.zeros_like(cells), np.zeros_like(cells), np.empty_like(cells)
    middle, last = float32(SHADOW_CELLS / 2), float32(SHADOW_CELLS - 1.001)
    for lamp in range(len(lamps)):
        (rx, ry, rz), (dx, dy, dz), (fx, fy, fz) = lamps[lamp, 0], lamps[lamp, 1], lamps[lamp, 2]
        for v in range(len(cells)):
            x, y, z = cells[v, 0], cells[v, 1], cells[v, 2]
            at[v, 0] = x * rx + y * ry + z * rz + middle
            at[v, 1] = x * dx + y * dy + z * dz + middle
            at[v, 2] = x * fx + y * fy + z * fz
        shadow = np.full((SHADOW_CELLS, SHADOW_CELLS), 1e9, float32)
        keep_nearest(hits[: cover(at, casters, False, shadow, hits, -1e9)], shadow)
        for v in range(len(cells)):
            nx, ny, nz = normals[v, 0], normals[v, 1], normals[v, 2]
            facing = -(nx * fx + ny * fy + nz * fz)
            if facing <= 0:
                continue
            # Looking a little off the surface keeps it from shading itself.
            x = min(max(at[v, 0] + HALF * (nx * rx + ny * ry + nz * rz), ZERO), last)
            y = min(max(at[v, 1] + HALF * (nx * dx + ny * dy + nz * dz), ZERO), last)
            i, j, near = uint32(y), uint32(x), at[v, 2] - HALF * facing - float32(1.5)
            seen = ZERO
            for down, share in ((uint32(0), ONE - y + float32(i)), (uint32(1), y - float32(i))):
                first = min(max(shadow[i + down, j] - near, ZERO), ONE)
                second = min(max(shadow[i + down, j + uint32(1)] - near, ZERO), ONE)
                seen += share * (first + (second - first) * (x - float32(j)))
            for k in range(3):
                lit[v, k] += facing * seen * colours[lamp, k]
                blocked[v, k] += facing * (ONE - seen) * colours[lamp, k]
    light = np.empty((len(cells), 4), float32)
    for v in range(len(cells)):
        for k in range(3):
            light[v, k] = (lit[v, k] + blocked[v, k] * BOUNCE[k]) * tint[v, k]
        light[v, 3] = ((lit[v, 1] + TINY) / (lit[v, 1] + blocked[v, 1] + TINY)) ** 2
    return light


@compiled
def _octahedral(x: Scalar, y: Scalar, z: Scalar, size: int) -> tuple[Scalar, Scalar]:
    scale = ONE / (abs(x) + abs(y) + abs(z) + TINY)
    u, v, half = x * scale, y * scale, float32(0.4999) * float32(size)
    if z < 0:
        u, v = np.copysign(ONE - abs(v), u), np.copysign(ONE - abs(u), v)
    return uint32((v + ONE) * half), uint32((u + ONE) * half)


@compiled
def look_around(rays: Floats, turn: Floats, world: Floats) -> Floats:
    """Return what `rays` (height, width, 3) see of an octahedral map, once turned."""
    picture = np.empty_like(rays)
    (xa, xb, xc), (ya, yb, yc), (za, zb, zc) = turn[0], turn[1], turn[2]
    for y in range(rays.shape[0]):
        for x in range(rays.shape[1]):
            a, b, c = rays[y, x, 0], rays[y, x, 1], rays[y, x, 2]
            row, column = _octahedral(
                xa * a + xb * b + xc * c,
                ya * a + yb * b + yc * c,
                za * a + zb * b + zc * c,
                len(world),
            )
            for k in range(3):
                picture[y, x, k] = world[row, column, k]
    return picture


@compiled
def vertex_values(
    points: Floats,
    normals: Floats,
    light: Floats,
    lens: Floats,
    turn: Floats,
    reflections: Floats,
) -> Floats:
    """Return each vertex's diffuse light and highlight. light[:, 3] is how open its sky is."""
    values = np.empty((len(points), VALUES), float32)
    (xa, xb, xc), (ya, yb, yc), (za, zb, zc) = turn[0], turn[1], turn[2]
    for v in range(len(points)):
        a, b, c = points[v, 0] - lens[0], points[v, 1] - lens[1], points[v, 2] - lens[2]
        along = a * normals[v, 0] + b * normals[v, 1] + c * normals[v, 2]
        grazing = ONE - abs(along) / np.sqrt(a * a + b * b + c * c)
        a -= (along + along) * normals[v, 0]
        b -= (along + along) * normals[v, 1]
        c -= (along + along) * normals[v, 2]
        row, column = _octahedral(
            xa * a + xb * b + xc * c,
            ya * a + yb * b + yc * c,
            za * a + zb * b + zc * c,
            len(reflections),
        )
        shine = light[v, 3] * (float32(0.04) + float32(0.4) * grazing**5)
        for k in range(3):
            values[v, LIGHT + k] = light[v, k]
            values[v, SHINE + k] = shine * reflections[row, column, k]
    return values


@compiled
def _mix(first: Scalar, second: Scalar, share: Scalar) -> Scalar:
    """Blend two packed 8-bit colours, two channels at a time; `share` runs to 256."""
    even = ((first & 0xFF00FF) * (256 - share) + (second & 0xFF00FF) * share) >> 8
    odd = (first >> 8 & 0xFF00FF) * (256 - share) + (second >> 8 & 0xFF00FF) * share
    return even & 0xFF00FF | odd & 0xFF00FF00


@compiled
def _between(a: Scalar, b: Scalar, c: Scalar, wa: Scalar, wb: Scalar) -> Scalar:
    return c + wa * (a - c) + wb * (b - c)


@compiled
def shade(
    hits: Floats,
    triangles: Integers,
    uv: Floats,
    values: Floats,
    texels: Image,
    linear: Floats,
    depth: Floats,
    picture: Floats,
) -> None:
    """Colour the hits that are nearest in `depth`. `uv` is in texels, which are packed uint32."""
    for h in range(len(hits)):
        x, y, z, t = uint32(hits[h, 0]), uint32(hits[h, 1]), hits[h, 2], uint32(hits[h, 3])
        if z > depth[y, x]:
            continue
        wa, wb = hits[h, 4], hits[h, 5]
        u = _between(uv[t, 0, 0], uv[t, 1, 0], uv[t, 2, 0], wa, wb)
        v = _between(uv[t, 0, 1], uv[t, 1, 1], uv[t, 2, 1], wa, wb)
        i, j, one = uint32(v), uint32(u), uint32(1)
        across, down = int(u * float32(256)) & 255, int(v * float32(256)) & 255
        upper = _mix(int(texels[i, j]), int(texels[i, j + one]), across)
        lower = _mix(int(texels[i + one, j]), int(texels[i + one, j + one]), across)
        texel = _mix(upper, lower, down)
        opacity = float32(texel >> 24) * float32(1 / 255)
        if opacity > HALF:
            depth[y, x] = z
        a, b, c = uint32(triangles[t, 0]), uint32(triangles[t, 1]), uint32(triangles[t, 2])
        # The texture's own grain stands in for the pores that break up a highlight.
        grain = ONE + float32((upper >> 8 & 255) - (lower >> 8 & 255)) * float32(0.015)
        for k in range(3):
            s = SHINE + k
            colour = linear[uint32(texel >> 8 * k & 255)]
            colour *= _between(values[a, k], values[b, k], values[c, k], wa, wb)
            colour += grain * _between(values[a, s], values[b, s], values[c, s], wa, wb)
            picture[y, x, k] += (colour - picture[y, x, k]) * opacity


@compiled
def tone_steps(light: Floats, gain: float) -> Image:
    """Return the square root of linear light in 256 steps, which a table then bends to sRGB."""
    flat, steps = light.reshape(-1), np.empty(light.size, np.uint8)
    for i in range(light.size):
        steps[i] = np.sqrt(min(max(flat[i] * float32(gain), ZERO), ONE)) * float32(255) + HALF
    return steps.reshape(light.shape)


@compiled
def paint(colours: Floats, colour: Floats, mask: Floats, strength: float) -> None:
    """Lay one colour over a picture, as thickly as `mask` times `strength`."""
    for y in range(mask.shape[0]):
        for x in range(mask.shape[1]):
            share = min(mask[y, x] * float32(strength), ONE)
            if share > 0:
                for k in range(3):
                    colours[y, x, k] += (colour[k] - colours[y, x, k]) * share

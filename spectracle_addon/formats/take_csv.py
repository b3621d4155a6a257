"""Spectracle's take file, and any other CSV whose header names ARKit shapes."""

from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import numpy as np

from ..arrays import Floats
from ..face.rotation import head_pose
from ..face.shapes import COUNT, NAMES
from ..face.spelling import bare, find_shapes
from ..face.take import HEAD_SIZE, Take
from ..refusal import Notify, Refusal
from . import live_link_csv
from .checks import checked_order, checked_weights
from .table import Header, Table, TableReader, write_rows
from .timing import LOOK_ALIKE, PHONE, Timing, at_rate, find_time_column, read_timing

HEAD_COLUMNS = ("headX", "headY", "headZ", "headQW", "headQX", "headQY", "headQZ")
_OPTIONAL = ("clock", *HEAD_COLUMNS, *live_link_csv.OPTIONAL)


def read(
    path: Path, header: Header, lines: Iterator[str], fps: float | None, notify: Notify
) -> Take:
    shapes = _shape_columns(path, header)
    keys = [bare(name) for name in header.names]
    label = find_time_column(header.names)
    if {"timecode", "blendshapecount"} <= set(keys):  # Whatever a spreadsheet has added.
        label = keys.index("timecode")
    optional = {name: keys.index(bare(name)) for name in _OPTIONAL if bare(name) in keys}
    optional = {name: column for name, column in optional.items() if column != label}
    reader = TableReader(path, header, label, [*shapes.values()], [*optional.values()], notify)
    table = reader.read(lines)
    if label is not None:
        table = _without_untimed_rows(table, notify)
    if not len(table.lines):
        raise Refusal(f"{path} has a header but no rows of a performance. Choose another take.")

    if label is None:
        timing = Timing(at_rate(np.arange(len(table.lines), dtype=float), fps, path))
    else:
        timing = read_timing(table, header.names[label], fps, notify)
    extras = dict(zip(optional, table.extras.T, strict=True))
    extras = {name: np.where(abs(cells) < 1e20, cells, np.nan) for name, cells in extras.items()}
    weights = checked_weights(table, [*shapes], notify)
    clock = timing.clock if np.isnan(extras.get("clock", np.nan)).all() else extras["clock"]
    take = Take(timing.times, weights, _head(extras), clock)
    if live_link_csv.COUNT_COLUMN in extras or timing.style == PHONE:
        take = live_link_csv.interpret(take, extras, from_phone=timing.style != LOOK_ALIKE)
    return checked_order(take, table, notify)


def write_header(file: TextIO, *, head: bool, clock: bool) -> None:
    file.write(",".join(["time", *NAMES, *["clock"] * clock, *HEAD_COLUMNS * head]) + "\n")


def write_part(part: Take, file: TextIO, *, head: bool, clock: bool) -> None:
    """Add rows to a file whose header has the same optional columns."""
    columns = [part.times, np.clip(part.weights, 0, 1) + 0.0]  # Adding zero turns -0.0 into 0.0.
    if clock:
        columns.append(np.full(len(part), np.nan) if part.clock is None else part.clock)
    if head:
        columns.append(np.full((len(part), HEAD_SIZE), np.nan) if part.head is None else part.head)
    formats = ["%.6f", *["%.5f"] * COUNT, *["%.6f"] * (clock + HEAD_SIZE * head)]
    write_rows(file, formats, np.column_stack(columns))


def _shape_columns(path: Path, header: Header) -> dict[int, int]:
    columns = {}
    for shape, found in sorted(find_shapes(header.names).items()):
        exact = [column for column in found if bare(header.names[column]) == bare(NAMES[shape])]
        if len(exact or found) > 1:
            raise Refusal(
                f"{path}: columns {found[0] + 1} and {found[1] + 1} both hold {NAMES[shape]}. "
                "Delete one of them."
            )
        columns[shape] = (exact or found)[0]
    return columns


def _without_untimed_rows(table: Table, notify: Notify) -> Table:
    """Drop rows that hold nothing, and a row of totals or a neutral pose at either end."""
    if not table.labels or (min(table.labels)[:1].isdigit() and max(table.labels)[:1].isdigit()):
        return table
    keep = np.array([any(map(str.isdigit, label)) for label in table.labels], bool)
    timed = np.flatnonzero(keep)
    for row in np.flatnonzero(~keep & ~np.isnan(table.weights).all(axis=1)):
        if len(timed) and timed[0] < row < timed[-1]:
            raise table.refusal(int(row), "the row has no time. Fill it in, or delete the row.")
        if len(timed):
            notify(f"{table.path}: line {table.lines[row]} has no time. Skipped.")
    return table.select(timed)


def _head(extras: dict[str, Floats]) -> Floats | None:
    if not all(name in extras for name in HEAD_COLUMNS[3:]):
        return None
    origin = np.zeros_like(extras["headQW"])
    columns = np.column_stack([extras.get(name, origin) for name in HEAD_COLUMNS])
    head = head_pose(columns[:, 3:], np.nan_to_num(columns[:, :3]))
    head[np.isnan(head).any(axis=1)] = np.nan
    return None if np.isnan(head).all() else head

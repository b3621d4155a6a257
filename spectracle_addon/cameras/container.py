"""What OpenCV does not report about an MP4 or QuickTime file (ISO/IEC 14496-12)."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO

_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free")
_MAX_BOXES = 10_000

_Span = tuple[int, int]


@dataclass(frozen=True)
class Starts:
    """When each stream begins, in seconds on the file's own timeline."""

    picture: float
    sound: float | None


def stream_starts(path: Path) -> Starts | None:
    """Return the starts that the edit lists give, or None for another kind of file."""
    with path.open("rb") as file:
        if file.read(8)[4:] not in _FIRST_BOXES:
            return None
        try:
            movie = _find(file, (0, path.stat().st_size), b"moov")
            header = _read(file, movie, b"mvhd")
            (ticks,) = struct.unpack_from(">I", header, 20 if header[0] else 12)
            starts: dict[bytes, float] = {}
            for track in [span for kind, span in _boxes(file, movie) if kind == b"trak"]:
                handler = _read(file, track, b"mdia", b"hdlr")[8:12]
                starts.setdefault(handler, _delay(_read(file, track, b"edts", b"elst")) / ticks)
            return Starts(starts[b"vide"], starts.get(b"soun"))
        except (struct.error, LookupError, ZeroDivisionError):
            return None


def is_cut_short(path: Path) -> bool:
    """Whether a box runs past the end of the file. Frame counts cannot tell: see `Video`."""
    size = path.stat().st_size
    with path.open("rb") as file:
        boxed = file.read(8)[4:] in _FIRST_BOXES
        return boxed and any(
            end > size for kind, (_, end) in _boxes(file, (0, size)) if kind in (b"mdat", b"moov")
        )


def _boxes(file: BinaryIO, span: _Span) -> Iterator[tuple[bytes, _Span]]:
    def every() -> Iterator[tuple[bytes, _Span]]:
        at, end = span
        while at + 8 <= end:
            file.seek(at)
            size, kind, long_size = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
            header, size = (16, long_size) if size == 1 else (8, size or end - at)
            yield kind, (at + header, min(at + size, 1 << 62))
            at += max(size, header)

    return islice(every(), _MAX_BOXES)


def _find(file: BinaryIO, span: _Span, *kinds: bytes) -> _Span:
    for wanted in kinds:
        span = next((found for kind, found in _boxes(file, span) if kind == wanted), (0, 0))
    return span


def _read(file: BinaryIO, span: _Span, *kinds: bytes) -> bytes:
    start, end = _find(file, span, *kinds)
    file.seek(start)
    return file.read(min(max(end - start, 0), 64))


def _delay(edits: bytes) -> int:
    """A stream that starts late opens with an empty edit, whose media time is -1."""
    if len(edits) < 20:
        return 0
    duration, media_time = struct.unpack_from(">Qq" if edits[0] else ">Ii", edits, 8)
    return int(duration) if media_time == -1 else 0

"""JPEG frames as OpenIris cameras send them: multipart HTTP, or framed on a serial port."""

import re
import struct
from collections.abc import Callable, Iterator

MAX_JPEG = 16 << 20
SERIAL_MARK = b"\xff\xa0\xff\xa1"

_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
_LENGTH = re.compile(rb"content-length: *(\d{1,12})", re.IGNORECASE)
_STAMP = re.compile(rb"x-timestamp: *(\d{1,12}(?:\.\d{1,9})?)", re.IGNORECASE)
_MAX_PART_HEADER = 4096

Read = Callable[[], bytes]
"""Waits for the next bytes. Returns none at the end."""


def multipart_jpegs(read: Read) -> Iterator[tuple[bytes, float | None]]:
    """Yield each part of an MJPEG body, with the camera's own time if it gives one."""
    buffer = bytearray()
    while chunk := read():
        buffer += chunk
        while (start := buffer.find(_JPEG_START)) >= 0:
            header = bytes(buffer[max(start - _MAX_PART_HEADER, 0) : start])
            if (lengths := _LENGTH.findall(header)) and 2 < int(lengths[-1]) <= MAX_JPEG:
                end = start + int(lengths[-1])
            else:
                end = buffer.find(_JPEG_END + b"\r\n", start) + len(_JPEG_END)
            if not start + 2 <= end <= len(buffer):
                break
            stamps = _STAMP.findall(header)
            yield bytes(buffer[start:end]), float(stamps[-1]) if stamps else None
            del buffer[:end]
        if start < 0 or len(buffer) > MAX_JPEG + _MAX_PART_HEADER:
            del buffer[:-_MAX_PART_HEADER]


def serial_jpegs(read: Read) -> Iterator[tuple[bytes, None]]:
    """Yield each whole frame. There is no checksum, so after damage it seeks the next mark."""
    buffer = bytearray()
    header = len(SERIAL_MARK) + 2
    while chunk := read():
        buffer += chunk
        while (start := buffer.find(SERIAL_MARK)) >= 0 and len(buffer) >= start + header:
            (length,) = struct.unpack_from("<H", buffer, start + len(SERIAL_MARK))
            jpeg = bytes(buffer[start + header : start + header + length])
            # A new frame within this one shows that its length, or its body, is wrong.
            overrun = re.search(re.escape(SERIAL_MARK) + b".." + _JPEG_START, jpeg, re.DOTALL)
            if len(jpeg) < length and not overrun:
                break
            if not overrun and jpeg.startswith(_JPEG_START) and _JPEG_END in jpeg:
                yield jpeg, None
            del buffer[: start + len(SERIAL_MARK)]
        if start < 0:
            del buffer[: -len(SERIAL_MARK)]

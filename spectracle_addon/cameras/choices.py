"""Names and limits of footage, in a module that loads without OpenCV."""

from ..refusal import Refusal

SIDE_BY_SIDE = "side-by-side"
TOP_BOTTOM = "top-bottom"
LAYOUTS = (SIDE_BY_SIDE, TOP_BOTTOM, f"{SIDE_BY_SIDE}-squeezed", f"{TOP_BOTTOM}-squeezed")
"""Squeezed views have half their width or height, as from raspivid's `-dec`."""

DEVICE = "camera:"
SERIAL = "serial:"
URLS = ("http://", "https://", "rtsp://", "rtsps://", "rtmp://", "tcp://", "udp://")

BARE_STREAM_SUFFIXES = (".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg")
_CONTAINERS = (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".mts", ".ts", ".mpg", ".wmv")
VIDEO_SUFFIXES = _CONTAINERS + BARE_STREAM_SUFFIXES
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")

MAX_PIXELS = 40_000_000
"""A little more than 8K video."""


def is_live(address: str) -> bool:
    return address.lower().startswith((DEVICE, SERIAL, *URLS))


def check_size(width: float, height: float, name: object) -> None:
    if width * height > MAX_PIXELS:
        raise Refusal(
            f"{name} is {width:.0f}x{height:.0f}, over the limit of {MAX_PIXELS // 10**6} "
            "megapixels. Scale it down."
        )

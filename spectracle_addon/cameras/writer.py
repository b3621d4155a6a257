"""Writing videos and pictures."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from shutil import move

import cv2

from ..arrays import Image
from ..outputs import replacing
from ..refusal import Refusal
from .container import is_cut_short
from .video import quieten

# OpenCV's wheels have no H.264 encoder.
CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".avi": "MJPG", ".mkv": "FFV1", ".webm": "VP90"}


def write_picture(picture: Image, path: Path, suffix: str = ".png") -> None:
    """Write one picture, in the format that `suffix` names."""
    with replacing(path) as scratch:
        cv2.imencode(suffix, picture)[1].tofile(scratch)


def check_video_name(path: Path) -> None:
    if path.suffix.lower() not in CODECS:
        raise Refusal(f"{path} is not a video's name. End it in one of {', '.join(CODECS)}.")


@contextmanager
def writing_video(path: Path, rate: float) -> Iterator[Callable[[Image], None]]:
    """Yield a function that adds a picture. `.mkv` is lossless; the others need an even size."""
    check_video_name(path)
    quieten()
    with replacing(path) as target, ExitStack() as stack:
        scratch = target
        if not str(target).isprintable():  # OpenCV crashes on a name that is not valid Unicode.
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()), "v" + path.suffix)
        writer = cv2.VideoWriter()
        stack.callback(writer.release)
        size, written = (0, 0), 0

        def write(image: Image) -> None:
            nonlocal size, written
            if not written:
                size = image.shape[1], image.shape[0]
                fourcc = cv2.VideoWriter.fourcc(*CODECS[path.suffix.lower()])
                writer.open(str(scratch), cv2.CAP_FFMPEG, fourcc, rate, size)
            writer.write(image if image.shape[1::-1] == size else cv2.resize(image, size))
            written += 1

        yield write
        writer.release()
        # OpenCV reports no failure to write, so the file itself is the evidence.
        if not written or _declared_frames(scratch) < written or is_cut_short(scratch):
            raise Refusal(f"{path.name} could not be written. Check that the disk has room.")
        if scratch != target:
            move(scratch, target)


def _declared_frames(path: Path) -> float:
    capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG)
    frames = capture.get(cv2.CAP_PROP_FRAME_COUNT)
    capture.release()
    return frames

"""One picture that shows what a recordings folder holds."""

from pathlib import Path

import cv2
import numpy as np

from ...cameras.footage import open_footage
from ...formats.recordings import read_recordings
from ...outputs import replacing

COLUMNS, ROWS, HEIGHT = 4, 5, 240


def write_contact_sheet(folder: Path, path: Path) -> None:
    """Write the first pair of each of the first clips."""
    clips = read_recordings(folder)[: COLUMNS * ROWS]
    sheet = np.zeros((-(-len(clips) // COLUMNS), COLUMNS, HEIGHT, 2 * HEIGHT, 3), np.uint8)
    for index, clip in enumerate(clips):
        frame = next(iter(open_footage(clip.footage, pair=True)))
        pair = np.hstack([image for image in frame.images if image is not None])
        sheet[divmod(index, COLUMNS)] = cv2.resize(
            pair, (2 * HEIGHT, HEIGHT), None, 0, 0, cv2.INTER_AREA
        )
    with replacing(path) as scratch:
        cv2.imencode(".png", np.vstack([np.hstack(list(row)) for row in sheet]))[1].tofile(scratch)

"""One picture that shows what a recordings folder holds."""

from pathlib import Path

import cv2
import numpy as np

from ...cameras.footage import open_footage
from ...cameras.writer import write_picture
from ...formats.recordings import read_recordings

COLUMNS, ROWS, HEIGHT = 4, 5, 240


def write_contact_sheet(folder: Path, path: Path) -> None:
    """Write the first frame of each of the first clips."""
    clips = read_recordings(folder)[: COLUMNS * ROWS]
    sheet = np.zeros((-(-len(clips) // COLUMNS), COLUMNS, HEIGHT, 2 * HEIGHT, 3), np.uint8)
    for index, clip in enumerate(clips):
        frame = next(iter(open_footage(clip.footage, pair=clip.facts.get("camera") != "webcam")))
        views = np.hstack([image for image in frame.images if image is not None])
        width = HEIGHT * len(frame.images)
        small = cv2.resize(views, (width, HEIGHT), interpolation=cv2.INTER_AREA)
        sheet[divmod(index, COLUMNS)][:, :width] = small
    write_picture(np.vstack([np.hstack(list(row)) for row in sheet]), path)

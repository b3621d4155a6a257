"""Track a video with MediaPipe's FaceLandmarker, the webcam tracker's peer, into a CSV file.

It needs mediapipe==0.10.21 (later releases send usage metrics), and nothing of Spectracle's.
It prints the seconds that tracking a frame usually takes, which 'spectracle bench' reads.

example: python scripts/face_landmarker.py face_landmarker.task video.mp4 take.csv
"""

import csv
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import mediapipe
from mediapipe.tasks.python import BaseOptions, vision


class Peer:
    def __init__(self, task: Path) -> None:
        options = vision.FaceLandmarkerOptions(
            BaseOptions(model_asset_path=str(task)),
            vision.RunningMode.VIDEO,
            output_face_blendshapes=True,
            output_facial_transformation_matrixes=True,
        )
        self._landmarker = vision.FaceLandmarker.create_from_options(options)

    def track(self, image: Any, seconds: float) -> Any:
        pixels = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
        return self._landmarker.detect_for_video(pixels, round(seconds * 1000))


def weights_of(result: Any) -> dict[str, float]:
    return {shape.category_name: shape.score for face in result.face_blendshapes for shape in face}


def main(task: str, video: str, output: str) -> None:
    peer, capture, rows = Peer(Path(task)), cv2.VideoCapture(video), []
    durations = []
    while (image := capture.read()[1]) is not None:
        seconds = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        start = time.perf_counter()
        result = peer.track(image, seconds)
        durations.append(time.perf_counter() - start)
        rows.append({"time": seconds, **weights_of(result)})
    with Path(output).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(max(rows, key=len)))
        writer.writeheader()
        writer.writerows(rows)
    print(median(durations))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])

"""Clips cut down to what the network reads, and kept on disk as small JPEGs."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from ...arrays import Floats, Image, Integers
from ...cameras.footage import open_footage
from ...capture.clips import source_of
from ...capture.labelled import label_clip, read_labels
from ...capture.trackers import mount_of
from ...formats.recordings import Clip
from ...headset import views
from ...headset.model import VIEWS, whole_frame
from ...headset.mount import Camera, Mount
from ...headset.sides import AIM, AIM_UNITS, FACE, OUTPUTS, SHAPES_OF_SIDE, WEIGHTS
from ...headset.tracker import HeadsetTracker
from ...outputs import replacing
from ...refusal import Notify

CLIPS_A_SHARD = 250
# Further cuts of a rendered image: badly aimed, to teach finding the face, and with no face.
ASTRAY_SHARE, FACELESS_SHARE = 0.10, 0.05
_QUALITY = [cv2.IMWRITE_JPEG_QUALITY, 94]
_COLOUR = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]


@dataclass(frozen=True)
class Examples:
    jpegs: Image
    """Every picture's bytes, end to end."""
    ends: Integers
    targets: Floats
    """(examples, outputs), NaN where unknown."""

    def __len__(self) -> int:
        return len(self.ends)

    def picture(self, index: int) -> Image:
        start = self.ends[index - 1] if index else 0
        return cv2.imdecode(self.jpegs[start : self.ends[index]], cv2.IMREAD_COLOR)


def load_examples(clips: Sequence[Clip], reads: str, cache: Path, notify: Notify) -> Examples:
    """Return the clips' examples, cutting only those that `cache` lacks."""
    shards = []
    for start in tqdm(range(0, len(clips), CLIPS_A_SHARD), "Cutting views", disable=None):
        batch = clips[start : start + CLIPS_A_SHARD]
        digest = _fingerprint(batch, reads)
        path = cache / f"{digest}.npz"
        if not path.exists():
            rng = np.random.default_rng(start)
            cuts = [
                (cv2.imencode(".jpg", picture, _QUALITY + _COLOUR)[1], targets)
                for clip in batch
                for picture, targets in _cut_clip(clip, reads, rng, notify)
            ]
            with replacing(path) as scratch:
                np.savez(
                    scratch,
                    jpegs=np.concatenate([np.empty(0, np.uint8), *(jpeg for jpeg, _ in cuts)]),
                    sizes=np.array([len(jpeg) for jpeg, _ in cuts], np.int64),
                    targets=np.array([targets for _, targets in cuts]).reshape(-1, OUTPUTS),
                )
        with np.load(path) as shard:
            shards.append((shard["jpegs"], shard["sizes"], shard["targets"]))
    jpegs, sizes, targets = map(np.concatenate, zip(*shards, strict=True))
    return Examples(jpegs, np.cumsum(sizes), targets.astype(np.float32))


def _fingerprint(clips: Sequence[Clip], reads: str) -> str:
    files = [path for clip in clips for path in (*clip.footage, clip.labels) if path]
    state = [(path.resolve(), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    facts = [clip.facts for clip in clips]
    return hashlib.sha256(repr((reads, state, facts)).encode()).hexdigest()[:20]


def _cut_clip(
    clip: Clip, reads: str, rng: np.random.Generator, notify: Notify
) -> Iterator[tuple[Image, Floats]]:
    frames = open_footage(clip.footage, pair=True)
    if truth := clip.facts.get("truth"):
        mount = Mount.from_json(truth["mount"], clip.name)
        marks = np.array(truth["left_lid"]), np.array(truth["lip_seam"])
        aims = [views.aim_at(views.anchors(*marks, s), c, s) for s, c in enumerate(mount.cameras)]
        for frame, weights in zip(frames, read_labels(clip).weights, strict=True):
            for side, (image, camera) in enumerate(zip(frame.images, mount.cameras, strict=True)):
                assert image is not None
                if reads == VIEWS:
                    yield from _rendered_cuts(image, camera, side, aims[side], weights, rng)
                else:
                    yield whole_frame(image, side, camera.mirror), _targets(weights, side)
        return
    # Nobody knows where a real camera points, so the shipped model aims the views.
    cleaned = label_clip(clip, notify=notify)
    labels = dict(zip(cleaned.rows.tolist(), cleaned.labels, strict=True))
    tracker = HeadsetTracker(mount=mount_of(source_of(clip)))
    for row, frame in enumerate(frames):
        tracker.track(frame)
        for side, picture in tracker.seen.items() if row in labels else ():
            image = frame.images[side ^ tracker.mount.swapped]
            assert image is not None
            mirror = tracker.mount.cameras[side].mirror
            seen = picture if reads == VIEWS else whole_frame(image, side, mirror)
            yield seen, _targets(labels[row], side)


def _rendered_cuts(
    image: Image, camera: Camera, side: int, aim: Floats, weights: Floats, rng: np.random.Generator
) -> Iterator[tuple[Image, Floats]]:
    image = views.reduced(image, camera)

    def cut(used: Floats, through: Camera = camera) -> Image:
        return views.cut(image, views.view_map(used, through, side, image.shape))

    def aimed(used: Floats) -> tuple[Image, Floats]:
        targets = _targets(weights, side)
        targets[AIM] = views.aim_error(used, aim).ravel() / AIM_UNITS
        return cut(used), targets

    def off(amount: float) -> Floats:
        return views.corrected(aim, rng.normal(0, amount, (2, 3)) * [1, 1, 0.025])

    def turned(used: Floats, degrees: Floats) -> Floats:
        return np.asarray(used @ cv2.Rodrigues(np.radians(degrees))[0])

    yield aimed(off(1.6))
    if rng.random() < ASTRAY_SHARE:
        picture, targets = aimed(turned(off(6), rng.uniform(-1, 1, 3) * rng.uniform(5, 26)))
        if abs(targets[AIM]).max() > 2:  # The tracker reads such a frame again.
            targets[WEIGHTS] = np.nan
        yield picture, targets
    if rng.random() < FACELESS_SHARE:
        axis = rng.normal(size=3)
        if rng.random() < 0.3:
            wrong = cut(turned(off(4), axis * 10), replace(camera, mirror=not camera.mirror))
        else:
            wrong = cut(turned(aim, axis / np.linalg.norm(axis) * rng.uniform(65, 150)))
        yield wrong, faceless_targets()


def _targets(weights: Floats, side: int) -> Floats:
    targets = faceless_targets()
    targets[WEIGHTS], targets[FACE] = weights[SHAPES_OF_SIDE[side]], 1
    return targets


def faceless_targets() -> Floats:
    targets = np.full(OUTPUTS, np.nan, np.float32)
    targets[FACE] = 0
    return targets

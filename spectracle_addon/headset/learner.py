"""Calibrating the headset's network: the paper's fine-tuning of every weight, without torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Image
from ..cameras.frame import Frame
from ..models.descent import EMPHASIS, PARTNERS, TARGETS, Descent
from ..models.network import Network
from .augmentation import degraded, shifted, shifted_aim, white_balanced
from .model import INPUT, ROLE, HeadsetModel, normalised
from .mount import Mount
from .sides import AIM, SHAPES_OF_SIDE, WEIGHTS, merged, partners
from .tracker import HeadsetTracker

Views = dict[int, Image]
"""What the network reads of each side that shows a face."""

STEPS = 240
FRAMES = 8
"""Frames a step."""
REST = 0.03
RATE = 1.5e-4
# The paper mixes in general data so that the network forgets nothing. No pictures ship here.
# Going only part of the way from the base weights to the tuned ones measures as well.
SHARE_OF_CHANGE = 0.8
# Whatever the labels leave unknown is held to the base model's answer.
HELD_EMPHASIS, FACE_AND_AIM_EMPHASIS = 0.2, 0.05


@dataclass(frozen=True)
class _Lesson:
    """One frame to learn from, with a row for each side."""

    pictures: list[Image]
    targets: Floats
    emphasis: Floats


class HeadsetLearner:
    """See `calibration.learner.Learner`."""

    def __init__(self, network: Network | None = None, mount: Mount | None = None) -> None:
        self._tracker = HeadsetTracker(network, mount)
        self._loaded = self._tracker.model
        self.mount = self._tracker.mount

    @property
    def models(self) -> dict[str, bytes]:
        return {ROLE: self._tracker.model.network.content}

    def observe(self, frame: Frame) -> Views | None:
        self._tracker.track(frame)
        return self._tracker.seen or None

    def predict(self, models: dict[str, bytes], observations: Sequence[Views]) -> Floats:
        if models[ROLE] is not self._loaded.network.content:
            self._loaded = HeadsetModel(Network(models[ROLE]))
        return np.array(
            [
                merged(dict(zip(seen, self._loaded(list(seen.values())), strict=True)))
                for seen in observations
            ]
        )

    def tune(
        self, observations: Sequence[Views], labels: Floats, progress: Callable[[float], None]
    ) -> dict[str, bytes]:
        descent = Descent(self._tracker.model.network)
        lessons = [self._lesson(*given) for given in zip(observations, labels, strict=True)]
        rng = np.random.default_rng(0)
        epochs = [rng.permutation(len(lessons)) for _ in range(STEPS * FRAMES // len(lessons) + 1)]
        for step, frames in enumerate(np.resize(epochs, (STEPS, FRAMES))):
            inputs = _batch([lessons[frame] for frame in frames], rng)
            descent.step(inputs, RATE * min((step + 1) / 10, 1 - step / STEPS))
            progress((step + 1) / STEPS)
        return {ROLE: descent.model(SHARE_OF_CHANGE)}

    def _lesson(self, seen: Views, weights: Floats) -> _Lesson:
        pictures = list(seen.values())
        targets = self._tracker.model(pictures)
        sides = SHAPES_OF_SIDE[list(seen)]
        wanted, believed = weights[sides], merged(dict(zip(seen, targets, strict=True)))[sides]
        # A sigmoid never reaches 0. Pushing a resting shape ever lower would silence it for good.
        targets[:, WEIGHTS] = np.fmax(wanted, np.minimum(believed, REST))
        targets[:, WEIGHTS][np.isnan(wanted)] = believed[np.isnan(wanted)]
        emphasis = np.full_like(targets, FACE_AND_AIM_EMPHASIS)
        emphasis[:, WEIGHTS] = np.where(np.isnan(wanted), HELD_EMPHASIS, 1)
        return _Lesson(pictures, targets, emphasis)


def _batch(lessons: Sequence[_Lesson], rng: np.random.Generator) -> dict[str, Floats]:
    pictures = [picture for lesson in lessons for picture in lesson.pictures]
    targets = np.concatenate([lesson.targets for lesson in lessons])
    for index, row in enumerate(targets):
        picture, maps = shifted(pictures[index], rng)
        row[AIM] = shifted_aim(row[AIM], maps)
        pictures[index] = degraded(white_balanced(picture, rng, grey_chance=0), rng)
    frames = np.repeat(range(len(lessons)), [len(lesson.pictures) for lesson in lessons])
    return {
        INPUT: normalised(pictures),
        TARGETS: targets,
        EMPHASIS: np.concatenate([lesson.emphasis for lesson in lessons]),
        PARTNERS: partners(frames),
    }

"""Calibrating the headset's network: the paper's fine-tuning of every weight, without torch."""

from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Floats, Image
from ..cameras.frame import Frame
from ..models.descent import EMPHASIS, TARGETS, Descent
from ..models.network import Network
from .augmentation import degraded, shifted, shifted_aim, white_balanced
from .model import INPUT, ROLE, HeadsetModel, normalised
from .mount import Mount
from .sides import AIM, SHAPES_OF_SIDE, WEIGHTS, merged, sigmoid
from .tracker import HeadsetTracker

Views = dict[int, Image]
"""What the network reads of each side that shows a face."""

STEPS = 240
BATCH = 16
RATE = 1.5e-4
# The paper mixes in general data so that the network forgets nothing. No pictures ship here.
# Going only part of the way from the base weights to the tuned ones measures as well.
SHARE_OF_CHANGE = 0.8
# Whatever the labels leave unknown is held to the base model's answer.
HELD_EMPHASIS, FACE_AND_AIM_EMPHASIS = 0.2, 0.05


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
        base = self._tracker.model
        descent = Descent(base.network)
        pictures = [picture for seen in observations for picture in seen.values()]
        wanted = np.array(
            [
                weights[SHAPES_OF_SIDE[side]]
                for seen, weights in zip(observations, labels, strict=True)
                for side in seen
            ]
        )
        targets = np.concatenate([base([picture]) for picture in pictures])
        targets[:, WEIGHTS] = np.where(np.isnan(wanted), sigmoid(targets[:, WEIGHTS]), wanted)
        emphasis = np.full_like(targets, FACE_AND_AIM_EMPHASIS)
        emphasis[:, WEIGHTS] = np.where(np.isnan(wanted), HELD_EMPHASIS, 1)

        rng = np.random.default_rng(0)
        epochs = [rng.permutation(len(pictures)) for _ in range(STEPS * BATCH // len(pictures) + 1)]
        for step, rows in enumerate(np.resize(epochs, (STEPS, BATCH))):
            varied, aimed = [], targets[rows]
            for row, wanted_outputs in zip(rows, aimed, strict=True):
                picture, maps = shifted(pictures[row], rng)
                wanted_outputs[AIM] = shifted_aim(wanted_outputs[AIM], maps)
                varied.append(degraded(white_balanced(picture, rng, grey_chance=0), rng))
            inputs = {INPUT: normalised(varied), TARGETS: aimed, EMPHASIS: emphasis[rows]}
            descent.step(inputs, RATE * min((step + 1) / 10, 1 - step / STEPS))
            progress((step + 1) / STEPS)
        return {ROLE: descent.model(SHARE_OF_CHANGE)}

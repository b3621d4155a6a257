"""The expression network, with its memory of what is usual for the performer."""

import math

import numpy as np

from ..arrays import Floats
from ..models.network import Network
from .observation import Observation, batch

MEMORY_SECONDS = 90.0
ABSENT_MEMORY_SECONDS = 0.3
"""Whoever appears after a gap may be someone else, so the memory fades fast with no face."""


class ExpressionReader:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._time = 0.0
        self.memory: Floats = np.zeros(network.facts["memory"], np.float32)
        """Sums over earlier frames. Each frame counts less as it ages."""

    def read(self, observation: Observation, time: float) -> tuple[Floats, Floats]:
        """Return weights (52,), and the rotation vector (3,) that corrects the head's fit."""
        self._fade(time, MEMORY_SECONDS)
        inputs = {**batch([observation]), "memory": self.memory[None]}
        (weights,), (turn,), (evidence,) = self._network.run(
            ["weights", "turn", "evidence"], inputs
        )
        self.memory = self.memory + evidence
        return weights, turn

    def miss(self, time: float) -> None:
        """Take note of a frame with no face."""
        self._fade(time, ABSENT_MEMORY_SECONDS)

    def _fade(self, time: float, seconds: float) -> None:
        self.memory = self.memory * np.float32(math.exp(-abs(time - self._time) / seconds))
        self._time = time

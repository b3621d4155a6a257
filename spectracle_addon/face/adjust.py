"""Taking the performer's resting pose out of a performance, and mirroring it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats
from .shapes import COUNT, MIRROR
from .take import HEAD_SIZE, Sample, Take

MAX_NEUTRAL = 0.8
"""A shape that rests higher than this would magnify the tracker's noise without bound."""
HEAD_AT_REST = (0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)
_HEAD_IN_MIRROR = np.array([-1, 1, 1, 1, 1, -1, -1])


@dataclass(frozen=True)
class Adjustment:
    """Applied in the order of the fields. Unknown values stay unknown."""

    neutral: Floats = field(default_factory=lambda: np.zeros(COUNT))
    """(52,) the performer's resting weights, which become 0 while 1 stays 1."""
    neutral_head: Floats = field(default_factory=lambda: np.array(HEAD_AT_REST))
    """(7,) the head pose that counts as facing forward."""
    mirror: bool = False

    def weights(self, weights: Floats) -> Floats:
        """Adjust weights (..., 52)."""
        moved = np.maximum(1 - (1 - weights) * self._stretch, 0, dtype=np.float32)
        return np.asarray(moved[..., MIRROR] if self.mirror else moved)

    def head(self, head: Floats) -> Floats:
        """Adjust head poses (..., 7)."""
        matrix, shift = self._head_map
        return np.asarray(head @ matrix - shift)

    def sample(self, sample: Sample) -> Sample:
        head = None if sample.head is None else self.head(sample.head)
        return Sample(sample.time, self.weights(sample.weights), head, sample.clock)

    def take(self, take: Take) -> Take:
        head = None if take.head is None else self.head(take.head)
        return Take(take.times, self.weights(take.weights), head, take.clock)

    def to_json(self) -> dict[str, Any]:
        neutral, head = self.neutral.tolist(), self.neutral_head.tolist()
        return {"neutral": neutral, "neutral_head": head, "mirror": self.mirror}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Adjustment":
        return cls(np.array(data["neutral"]), np.array(data["neutral_head"]), data["mirror"])

    @cached_property
    def _stretch(self) -> Floats:
        return np.asarray(1 / (1 - np.minimum(self.neutral, MAX_NEUTRAL)), np.float32)

    @cached_property
    def _head_map(self) -> tuple[Floats, Floats]:
        """The matrix (7, 7) that undoes the neutral rotation and mirrors, and the shift (7,)."""
        w, x, y, z = self.neutral_head[3:]
        matrix, shift = np.eye(HEAD_SIZE), np.r_[self.neutral_head[:3], np.zeros(4)]
        matrix[3:, 3:] = [[w, -x, -y, -z], [x, w, -z, y], [y, z, w, -x], [z, -y, x, w]]
        signs = _HEAD_IN_MIRROR if self.mirror else 1
        return matrix * signs, shift * signs


def resting_pose(take: Take) -> tuple[Floats, Floats]:
    """Return the neutral weights (52,) and head pose (7,) that a take of a resting face shows."""
    # The median leaves out a blink.
    weights = np.median(np.nan_to_num(take.weights[take.known]), axis=0)
    heads = [sample.head for sample in take if sample.head is not None]
    return weights, heads[len(heads) // 2] if heads else np.array(HEAD_AT_REST)

"""Which of each wearer's clips calibrates, and which test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...formats.recordings import Clip
from .results import OTHER, SAME

PAPER_SHARE = 0.1
_SKIN_TONES = {
    "lighter": ("lighter", "light", "1", "2", "3", "i", "ii", "iii"),
    "darker": ("darker", "dark", "4", "5", "6", "iv", "v", "vi"),
}


@dataclass(frozen=True)
class Fold:
    """One wearer, left out of training."""

    wearer: str
    others: list[Clip]
    calibration: Clip | None
    share: float
    """How much of the calibration clip to draw."""
    tests: list[Clip]

    def condition(self, clip: Clip) -> str | None:
        """Return what a test clip says about the calibrated model, if anything."""
        if self.calibration is None or clip is self.calibration:
            return None
        same = _fact(clip, "location") == _fact(self.calibration, "location")
        return SAME if same else OTHER

    @property
    def traits(self) -> dict[str, str]:
        clips = [*self.tests, *filter(None, [self.calibration])]
        tone, family = (
            next(filter(None, (_fact(clip, key) for clip in clips)), "")
            for key in ("skin_tone", "family")
        )
        tone = next((group for group, names in _SKIN_TONES.items() if tone in names), tone)
        return {trait: group for trait, group in (("skin", tone), ("family", family)) if group}


def make_folds(clips: Sequence[Clip], seed: int) -> list[Fold]:
    """Follow the clips' roles. Without them, calibrate on a tenth of a random clip."""
    random = np.random.default_rng(seed)
    folds = []
    for wearer in dict.fromkeys(clip.wearer for clip in clips):
        own = [clip for clip in clips if clip.wearer == wearer]
        others = [clip for clip in clips if clip.wearer != wearer]
        if any(_fact(clip, "role") for clip in own):
            calibration = next((clip for clip in own if _fact(clip, "role") == "calibration"), None)
            tests = [clip for clip in own if _fact(clip, "role") in ("test", "")]
            folds.append(Fold(wearer, others, calibration, 1.0, tests))
        else:
            calibration = own[random.integers(len(own))] if len(own) > 1 else None
            folds.append(Fold(wearer, others, calibration, PAPER_SHARE, own))
    return folds


def _fact(clip: Clip, key: str) -> str:
    return str(clip.facts.get(key) or "").strip().casefold()

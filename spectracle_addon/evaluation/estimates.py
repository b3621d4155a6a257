"""A mean over wearers or clips, with its standard error."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .table import figure


@dataclass(frozen=True)
class Estimate:
    mean: float
    standard_error: float = np.nan
    """NaN with fewer than two values."""

    @classmethod
    def of(cls, values: Iterable[float]) -> "Estimate":
        """Return the estimate from those values that are not NaN."""
        known = np.array([value for value in values if not np.isnan(value)])
        if len(known) < 2:
            return cls(float(known[0]) if len(known) else np.nan)
        return cls(float(known.mean()), float(known.std(ddof=1) / np.sqrt(len(known))))

    def __str__(self) -> str:
        error = "" if np.isnan(self.standard_error) else f" ± {self.standard_error:.2f}"
        return figure(self.mean) + error

"""A limit on the say of extreme scores.

A paragraph that quotes another scores fifty spreads above its impostors, whoever wrote it. A few such pairs would
decide the weights of a plain sum.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Damping:
    """Each part is kept near its median, and grows only logarithmically beyond its interquartile range."""

    medians: np.ndarray
    widths: np.ndarray

    @classmethod
    def of(cls, parts: np.ndarray) -> Self:
        """From `[parts, pairs]`."""
        low, medians, high = np.percentile(parts, [25, 50, 75], axis=1)
        return cls(medians, np.where(high > low, high - low, 1.0))

    def __call__(self, scores: np.ndarray, part: int) -> np.ndarray:
        median, width = float(self.medians[part]), float(self.widths[part])
        return median + width * np.arcsinh((scores - median) / width)

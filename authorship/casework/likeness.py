"""Whether a questioned text is of the known texts' kind, so that tests on those say anything about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from authorship.casework.trials import pieces
from authorship.casework.works import Work, length, nearest_step
from authorship.methods.scorer import blocks
from authorship.methods.views import FEATURES, VIEWS, Cosines, unit_rows

LONGEST_PIECE = 1024  # characters
KNOWN_PIECES, FEWEST_OF_EACH, QUESTIONED_PIECES = 200, 4, 16
TEXTS_AT_ONCE = 16
SMALLEST_SPREAD = 0.05  # of log cosines; a few pieces can agree by chance
UNLIKE = 2.0  # standard deviations, which about 3 in 100 texts of the known ones' genre reach


def distances(texts: Sequence[str], candidates: Sequence[Sequence[Work]]) -> list[float]:
    """How much further each text is from the nearest candidate than known texts are from the nearest rival.

    The unit is a standard deviation among the known texts. An outsider who writes in their genre is near 0.
    """
    longest = min(LONGEST_PIECE, int(np.median(list(map(length, candidates)))))
    sizes = [nearest_step(len(text), longest) for text in texts]
    found = np.zeros(len(texts))
    for size in set(sizes):
        reference = _Reference.of(candidates, size)
        for block in blocks(np.flatnonzero(np.equal(sizes, size)).tolist(), TEXTS_AT_ONCE):
            found[block] = reference.distances([texts[n] for n in block], size)
    return found.tolist()


def tempering(distance: float) -> float:
    """The factor of the log likelihoods: 1 for an ordinary text, and at most a half for an unlike one."""
    return 1.0 if distance < UNLIKE else UNLIKE / distance / 2


@dataclass(frozen=True)
class _Reference:
    """Known pieces of one length, since short texts share fewer n-grams."""

    cosines: list[Cosines]  # in each view
    means: np.ndarray  # [pieces, candidates]: averages each candidate's pieces
    center: float
    spread: float

    @classmethod
    def of(cls, candidates: Sequence[Sequence[Work]], size: int) -> Self:
        each = max(KNOWN_PIECES // len(candidates), FEWEST_OF_EACH)
        cut = [[text for text, _ in pieces(works, size, each)] for works in candidates]
        rows = _rows([text for own in cut for text in own])
        owners = np.repeat(np.eye(len(cut), dtype=bool), list(map(len, cut)), axis=0)
        cosines, means = list(map(Cosines, rows)), owners / owners.sum(axis=0)
        to_rivals = np.where(owners, -np.inf, _likeness(rows, cosines, means)).max(axis=1)
        return cls(cosines, means, float(np.median(to_rivals)), max(float(to_rivals.std()), SMALLEST_SPREAD))

    def distances(self, texts: Sequence[str], size: int) -> np.ndarray:
        cut = [[piece for piece, _ in pieces([Work("", text)], size, QUESTIONED_PIECES)] for text in texts]
        nearest = _likeness(_rows([piece for own in cut for piece in own]), self.cosines, self.means).max(axis=1)
        medians = [np.median(own) for own in np.split(nearest, np.cumsum(list(map(len, cut)))[:-1])]
        return (self.center - np.array(medians)) / self.spread


def _rows(texts: Sequence[str]) -> list[sparse.csr_array]:
    weights = np.ones(FEATURES, np.float32)
    return [unit_rows(view.occurring(texts), weights) for view in VIEWS]


def _likeness(rows: Sequence[sparse.csr_array], cosines: Sequence[Cosines], means: np.ndarray) -> np.ndarray:
    """`[rows, candidates]`: the views' mean log cosine, which stays finite where nothing is shared."""
    return np.mean([np.log(to_known(own) @ means + 0.01) for own, to_known in zip(rows, cosines, strict=True)], axis=0)

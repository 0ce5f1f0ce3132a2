"""Passages that two texts share word for word."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from authorship.casework.works import Work
from authorship.methods.symbols import WORD
from authorship.methods.views import MIXER

SHINGLE_WORDS = 12  # shorter runs recur by chance and as stock phrases


class Shingles:
    """The hashes of all word shingles of some works. A shingle is a run of `SHINGLE_WORDS` consecutive words."""

    def __init__(self, works: Sequence[Work]) -> None:
        runs = [_runs(work) for work in works]
        hashes = np.concatenate([np.zeros(1, np.uint64), *runs])
        order = np.argsort(hashes, kind="stable")
        self._works, self._hashes = works, hashes[order]
        self._owners = np.repeat(np.arange(-1, len(runs)), [1, *map(len, runs)])[order]

    def shared_with(self, work: Work) -> tuple[int, list[Work]]:
        """How many of the work's words lie in a shared run, and the works that hold those."""
        starts, owners = self._find(work)
        words = np.diff(starts, append=work.words + 1).clip(max=SHINGLE_WORDS).sum()
        return int(words), [self._works[n] for n in np.unique(owners)]

    def longest_passage(self, work: Work) -> str:
        """The longest stretch of the work that lies in shared runs. There must be one."""
        starts, _ = self._find(work)
        stretches = np.split(starts, np.flatnonzero(np.diff(starts) > SHINGLE_WORDS) + 1)
        longest = max(stretches, key=lambda own: own[-1] - own[0])
        words = list(islice(WORD.finditer(work.text), longest[0], longest[-1] + SHINGLE_WORDS))
        return work.text[words[0].start() : words[-1].end()]

    def repeated_shares(self) -> np.ndarray:
        """For each work, the fraction of its shingles that an earlier work has too."""
        starts = np.flatnonzero(np.diff(self._hashes, prepend=np.uint64(1)))
        repeated = self._owners != np.repeat(self._owners[starts], np.diff(starts, append=len(self._hashes)))
        counts = [np.bincount(self._owners + 1, flags, len(self._works) + 1)[1:] for flags in (repeated, None)]
        return counts[0] / counts[1].clip(1)

    def share_of(self, work: Work) -> float:
        """The fraction of the work's words that lie in a shingle of these works."""
        return self.shared_with(work)[0] / max(work.words, 1)

    def _find(self, work: Work) -> tuple[np.ndarray, np.ndarray]:
        """Where the work's shared runs start, and the first of these works that holds each."""
        runs = _runs(work)
        places = np.searchsorted(self._hashes, runs).clip(max=len(self._hashes) - 1)
        starts = np.flatnonzero(self._hashes[places] == runs)
        return starts, self._owners[places[starts]]


def _runs(work: Work) -> np.ndarray:
    count = max(work.words - SHINGLE_WORDS + 1, 0)
    hashes = np.zeros(count, np.uint64)
    for offset in range(SHINGLE_WORDS):
        hashes = (hashes + work.word_hashes[offset : offset + count]) * MIXER
    return hashes

"""Approximate search by cosine, tuned to a wanted recall, and the measure of that recall."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Self

import numpy as np

from authorship.errors import ConfigError, DataError
from authorship.search.exact import TIE_TOLERANCE, unit
from authorship.search.isolation import isolated
from authorship.search.nearest import Codes, Hits, IvfPqIndex, cosines_of, encode, top_k_of_units, train

FEWEST_TO_APPROXIMATE = 1000
SHORTLISTED_AT_ONCE = 2**21
LONGEST_SHORTLIST = 4096
SHORTLIST_FRACTION_OF_MISSES = 0.2  # the others may be lost to lists that are not probed
NPROBE_FACTOR = 1.15


@dataclass(frozen=True)
class Recall:
    """The fraction of each query's exact `k` nearest vectors that was found. It says nothing about authors."""

    k: int
    queries: int
    mean: float
    interval: tuple[float, float]  # 95%, over the queries


def recall_of(found: Hits, exact: Hits) -> Recall:
    """The recall of the hits that were `found`. A hit that ties with the last exact one counts as right."""
    (cosines, rows), (exact_cosines, exact_rows) = found, exact
    if rows.shape != exact_rows.shape or len(rows) < 2:
        raise ValueError("Recall needs the same number of hits from both searches, for two or more queries.")
    right = (rows[:, :, None] == exact_rows[:, None, :]).any(axis=2)
    fractions = (right | (cosines >= exact_cosines[:, -1:] - TIE_TOLERANCE)).mean(axis=1)
    mean, margin = float(fractions.mean()), float(1.96 * fractions.std(ddof=1) / np.sqrt(len(fractions)))
    return Recall(rows.shape[1], len(rows), mean, (max(0.0, mean - margin), min(1.0, mean + margin)))


@dataclass(frozen=True)
class ApproximateIndex:
    """An IVF-PQ index whose shortlist is scored again exactly. It holds only arrays, which may be mapped from disk.

    Example:
        >>> cosines, rows = ApproximateIndex.build(targets, tuning, k=8, recall=0.95).search(queries, 8)
    """

    vectors: np.ndarray
    codes: Codes
    k: int  # the hits that it is tuned for
    nprobe: int
    shortlist: int

    @classmethod
    def build(
        cls,
        vectors: np.ndarray,
        tuning: np.ndarray,
        k: int,
        recall: float,
        own_hits: int = 0,
        trained: np.ndarray | None = None,
    ) -> Self:
        """Take the shortest shortlist and the fewest probed lists that reach the wanted recall.

        Args:
            vectors: The targets. Float32 vectors of length one are not copied, so leave them unchanged.
            tuning: Queries like those that will be asked.
            k: How many hits a query will want.
            recall: The fraction of the exact `k` nearest vectors to find, between 0 and 1.
            own_hits: 1 if the queries are among the targets, so that the first hit does not count.
            trained: The `codes.trained` of an earlier index, whose lists are then kept.

        Raises:
            ConfigError: The recall is out of range, or cannot be reached.
            DataError: There are too few vectors to train an index.
        """
        require_approximable(len(vectors), recall)
        vectors = unit(vectors)
        codes, nprobe, shortlist = _tuned(vectors, unit(tuning), k, recall, own_hits, trained)
        return cls(vectors, codes, k, nprobe, shortlist)

    @isolated
    def search(self, queries: np.ndarray, k: int) -> Hits:
        """About the `k` nearest targets of each query. Some may be missed, but the cosines are exact."""
        k = min(k, len(self.vectors))
        shortlist = min(self.shortlist * max(k, self.k) // self.k, len(self.vectors))
        return _search(IvfPqIndex(self.codes), self.vectors, unit(queries), k, self.nprobe, shortlist)

    def exact_search(self, queries: np.ndarray, k: int) -> Hits:
        return top_k_of_units(unit(queries), self.vectors, k)

    def recall(self, queries: np.ndarray, k: int, own_hits: int = 0) -> Recall:
        """The recall of `search` against `exact_search`. Give it queries that the index was not tuned on."""
        found, exact = (search(queries, k + own_hits) for search in (self.search, self.exact_search))
        return recall_of(_after(own_hits, found), _after(own_hits, exact))


@isolated
def _tuned(
    vectors: np.ndarray, tuning: np.ndarray, k: int, recall: float, own_hits: int, trained: np.ndarray | None
) -> tuple[Codes, int, int]:
    codes = encode(train(vectors) if trained is None else trained, vectors)
    ivf, truth = IvfPqIndex(codes), _after(own_hits, top_k_of_units(tuning, vectors, k + own_hits))

    def reaches(wanted: float, nprobe: int, shortlist: int) -> bool:
        found = _after(own_hits, _search(ivf, vectors, tuning, k + own_hits, nprobe, shortlist))
        return recall_of(found, truth).interval[0] >= wanted  # the lower bound, so that other queries reach it too

    lengths = _geometric_range(2 * k, min(LONGEST_SHORTLIST, len(vectors)), 2)
    ceiling = 1 - SHORTLIST_FRACTION_OF_MISSES * (1 - recall)
    shortlist = next((length for length in lengths if reaches(ceiling, ivf.nlist, length)), 0)
    if not shortlist:
        raise ConfigError(f"No approximate search of these vectors reaches a recall of {recall}. Ask for less.")
    probes = _geometric_range(1, ivf.nlist, NPROBE_FACTOR)  # the last is known to reach it
    fewest = bisect_left(probes[:-1], True, key=lambda nprobe: reaches(recall, nprobe, shortlist))
    return codes, probes[fewest], shortlist


def _search(ivf: IvfPqIndex, vectors: np.ndarray, queries: np.ndarray, k: int, nprobe: int, shortlist: int) -> Hits:
    shortlist = max(shortlist, k)
    cosines, rows = np.empty((len(queries), k), np.float32), np.empty((len(queries), k), np.int64)
    at_once = max(1, SHORTLISTED_AT_ONCE // shortlist)
    for start in range(0, len(queries), at_once):
        block = slice(start, start + at_once)
        shortlists = ivf.shortlists(queries[block], nprobe, shortlist)
        scores = cosines_of(queries[block], vectors, shortlists)
        best = np.argsort(-scores, axis=1)[:, :k]
        cosines[block], rows[block] = (np.take_along_axis(part, best, axis=1) for part in (scores, shortlists))
    # Where the probed lists hold too few vectors, FAISS pads with row -1, which NumPy takes for the last one.
    if (short := (rows < 0).any(axis=1)).any():
        cosines[short], rows[short] = top_k_of_units(queries[short], vectors, k)
    return cosines, rows


def _after(first: int, hits: Hits) -> Hits:
    return hits[0][:, first:], hits[1][:, first:]


def require_approximable(vectors: int, recall: float) -> None:
    if not 0 < recall < 1:
        raise ConfigError(f"A recall of {recall} is wanted. Ask for more than 0 and under 1, or search exactly.")
    if vectors < FEWEST_TO_APPROXIMATE:
        raise DataError(
            f"An approximate index is trained on {FEWEST_TO_APPROXIMATE:,} vectors or more, and there are {vectors:,}. "
            "Search exactly, which is as fast at this size."
        )


def _geometric_range(lowest: int, highest: int, factor: float) -> list[int]:
    values = [lowest]
    while values[-1] < highest:
        values.append(min(highest, max(values[-1] + 1, round(values[-1] * factor))))
    return values

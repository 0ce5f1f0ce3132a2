"""How far a questioned text's commonest characters, shapes and words are from their rates in the known works."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from authorship.methods.views import VIEWS, View

CHARACTERS, SHAPES, WORDS = VIEWS
COMMON = (
    replace(CHARACTERS, orders=range(1, 2)),
    replace(SHAPES, orders=range(1, 4)),
    replace(WORDS, orders=range(1, 2)),
)
FEWEST_CHUNKS = 3  # that hold a feature
SMALLEST_VARIANCE = 0.01
# Few works show little of how a rate varies between works. So that variance starts from a share of the one between
# chunks, which counts as so many works.
TYPICAL_SHARE, TYPICAL_WORKS = 0.1, 2
TYPICAL_DEPARTURE = 0.5  # about that of a standard normal deviate


def departures(questioned: Sequence[str], known: Sequence[Sequence[str]]) -> np.ndarray:
    """For each view, the mean of log(1 + t²) over its common features, less the usual value.

    `t` is the difference between the two sides' rates, over how much one more known work would be expected to differ.

    Args:
        questioned: The chunks of the questioned side, two or more.
        known: The chunks of each known work, likewise.
    """
    return np.array([_departure(view, [questioned, *known]) for view in COMMON])


def _departure(view: View, works: Sequence[Sequence[str]]) -> float:
    sizes = np.array(list(map(len, works)))
    rates = _rates(view, [chunk for work in works for chunk in work])
    if not rates.size:
        return 0.0
    means = np.add.reduceat(rates, sizes.cumsum() - sizes) / sizes[:, None]
    of_chunks = ((rates - means.repeat(sizes, axis=0)) ** 2).sum(axis=0) / (sizes - 1).sum() + SMALLEST_VARIANCE
    known, count, size = np.average(means[1:], axis=0, weights=sizes[1:]), len(works) - 1, sizes[1:].mean()
    usual = of_chunks * (1 / size + TYPICAL_SHARE)
    of_works = (((means[1:] - known) ** 2).sum(axis=0) + TYPICAL_WORKS * usual) / (count - 1 + TYPICAL_WORKS)
    expected = of_works * (1 + 1 / count) + of_chunks * max(0, 1 / sizes[0] - 1 / size)
    return np.average(np.log1p((means[0] - known) ** 2 / expected), weights=(rates > 0).sum(axis=0)) - TYPICAL_DEPARTURE


def _rates(view: View, chunks: Sequence[str]) -> np.ndarray:
    """`[chunks, features]`: square roots of the counts at the mean length, which vary about equally."""
    found = view.count_each(chunks)
    features, holders = np.unique(found.indices, return_counts=True)
    entries = found.data, np.searchsorted(features, found.indices), found.indptr
    counts = sparse.csr_array(entries, shape=(len(chunks), len(features))).toarray()[:, holders >= FEWEST_CHUNKS]
    lengths = np.array([[max(len(chunk), 1)] for chunk in chunks])
    return np.sqrt(counts * lengths.mean() / lengths)

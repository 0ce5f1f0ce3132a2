"""How alike two sides are, measured against how alike each side is to itself. It needs no other author.

Texts are cut into chunks, and two chunks are as alike as the n-grams that they share. Three means are compared: of
chunks from the two sides, of chunks from different works of one side, and of chunks from one stretch of one work. Only
their ratios are used, since the means themselves depend on the language and the genre.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import entr

from authorship.documents import Texts
from authorship.methods.habits import departures
from authorship.methods.sampling import stretches
from authorship.methods.views import FEATURES, VIEWS, View

CHUNK = 400  # characters
LONGEST_QUESTIONED, LONGEST_KNOWN = 12_000, 24_000  # characters; of more, a sample is read
# Each view is compared twice: with all n-grams alike, and with the weight on those that few chunks of the case have.
RARITY_POWERS = (0, 2)
LONG_NGRAM_BITS, LONGEST_NGRAM = 28, 6
MOST_DENSE_TEXTS = 32  # more are short, and share few n-grams


@dataclass(frozen=True)
class Consistency:
    """The ratios are logarithms, one for each view and weighting, and are higher where the sides are more alike."""

    to_stretches: np.ndarray  # the likeness across the sides, over that within a stretch
    to_works: np.ndarray | None  # over that between a side's works; None if each side is one work
    departures: np.ndarray  # of the questioned side from the known one's habits; higher is less alike
    characters: tuple[int, int]  # that were read of each side


def consistency(questioned: Texts, known: Texts) -> Consistency:
    """Each document of a side counts as one work."""
    sampled = [
        (side, work, stretch)
        for side, (texts, most) in enumerate([(questioned, LONGEST_QUESTIONED), (known, LONGEST_KNOWN)])
        for work, own in enumerate(stretches([document.text for document in texts], most))
        for stretch in own
    ]
    sides, works, texts = zip(*sampled, strict=True)
    side, lengths = np.array(sides), np.array([max(len(text), 1) for text in texts])
    chunks = np.maximum(2, np.round(lengths / CHUNK)).astype(int)
    pieces = list(map(_cut, texts, chunks))
    one_side, one_stretch = np.equal.outer(side, side), np.eye(len(side), dtype=bool)
    # Shared n-grams grow with the product of the lengths. A chunk is not compared with itself.
    sizes = np.outer(lengths, lengths) * (1 - np.diag(1 / chunks))
    shared = np.concatenate([_shared(view, pieces) for view in _views("".join(texts))])

    def likeness(pairs: np.ndarray) -> np.ndarray:
        # One more n-gram keeps it above zero.
        return np.log((shared[:, pairs].sum(axis=1) + 1) / sizes[pairs].sum())

    across = likeness(~one_side & (side == 0))
    within = (likeness(one_stretch & (side == 0)) + likeness(one_stretch & (side == 1))) / 2
    between = one_side & ~np.equal.outer(works, works)
    characters = int(lengths[side == 0].sum()), int(lengths[side == 1].sum())
    to_works = across - likeness(between) if between.any() else None
    by_work: dict[int, list[str]] = {}
    for own, number in zip(pieces, side * (1 + np.array(works)), strict=True):  # the questioned side counts as one
        by_work.setdefault(number, []).extend(own)
    return Consistency(across - within, to_works, departures(by_work.pop(0), [*by_work.values()]), characters)


def _cut(text: str, count: int) -> list[str]:
    return [text[n * len(text) // count : (n + 1) * len(text) // count] for n in range(count)]


def _views(text: str) -> list[View]:
    """Short and long character n-grams, shapes and words.

    A long n-gram holds about as much information in any script: six letters of an alphabet, or three Han characters.
    """
    characters, *others = VIEWS
    counts = np.unique(characters.symbols([text]).values, return_counts=True)[1]
    bits = entr(counts / len(text)).sum() / np.log(2)
    long = round(LONG_NGRAM_BITS / max(bits, LONG_NGRAM_BITS / LONGEST_NGRAM))
    orders = range(1, 1 + round(long / 2)), range(long, long + 1)
    return [*(replace(characters, orders=own) for own in orders), *others]


def _shared(view: View, texts: Sequence[list[str]]) -> np.ndarray:
    """`[weightings, texts, texts]`: the n-grams that two different chunks share, summed over the texts' chunks."""
    rows = view.occurring([piece for own in texts for piece in own])
    owners = np.repeat(np.arange(len(texts)), list(map(len, texts))).repeat(np.diff(rows.indptr))
    # One sort puts the chunks that share an n-gram side by side.
    keys = np.sort(rows.indices.astype(np.int64) << 32 | owners)
    starts = np.flatnonzero(np.diff(keys >> 32, prepend=-1, append=FEATURES) != 0)
    holders = np.diff(starts)
    counts = sparse.csr_array((np.ones(len(keys)), keys.astype(np.int32), starts), shape=(len(holders), len(texts)))
    counts, holders = counts[np.flatnonzero(holders > 1)], holders[holders > 1]
    counts = counts.toarray() if len(texts) <= MOST_DENSE_TEXTS else counts.tocoo().tocsr()
    weightings = [(2 / holders) ** power for power in RARITY_POWERS]
    return np.array([counts.T * weights @ counts - np.diag(weights @ counts) for weights in weightings])

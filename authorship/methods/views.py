"""Three views of a text as hashed n-gram counts, and the cosines between them.

Hashing needs no vocabulary, so a script that the reference texts lack is counted like any other, and a saved
model holds no text. A change to any view changes the meaning of saved models: raise their version.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from xxhash import xxh32_intdigest

from authorship.documents import Texts
from authorship.errors import DataError
from authorship.methods import symbols
from authorship.methods.symbols import Symbols, shape

FEATURE_BITS = 21
FEATURES = 2**FEATURE_BITS
# A batch's arrays stay in the CPU's cache, and an n-gram's row and column fit into 32 bits.
BATCH_CHARACTERS, BATCH_ROWS, NO_NGRAM = 2**15, 2 ** (32 - FEATURE_BITS) - 1, 2**32 - 1
DENSE_SHARE = 0.1  # about where a dense column becomes the faster one
MAX_DENSE_FEATURES = 16384
MIXER = np.uint64(0x9E3779B97F4A7C15)
START, END = 1, 2  # of a document, among the hashes of masked tokens


@lru_cache(2**16)
def _forms(token: bytes) -> tuple[int, ...]:
    """The hashes of a token as it is, in lower case and masked. A sign is its own mask, and no token has a space."""
    text = token.decode("utf-8", "surrogatepass")
    mask = f" {shape(text)[:2]}" if text[0].isalnum() else text
    return tuple(xxh32_intdigest(form.encode("utf-8", "surrogatepass")) for form in (text, text.lower(), mask))


def _masked_hashes(kept: frozenset[int], texts: Sequence[str]) -> Symbols:
    found, ends = symbols.tokens(texts)
    hashes = np.array([own if lower in kept else mask for own, lower, mask in map(_forms, found)], "u4")
    edges = np.repeat([0, *ends], 2)[1:-1]
    return Symbols(np.insert(hashes, edges, [START, END] * len(texts)), ends + 2 * np.arange(1, len(texts) + 1))


@dataclass(frozen=True)
class View:
    """The n-grams of some sequence of symbols that a text is turned into."""

    name: str
    symbols: Callable[[Sequence[str]], Symbols]
    orders: range
    rare_weigh_more: bool  # a rare word tells more than a common one; a rare shape is mostly noise

    def features(self, text: str) -> np.ndarray:
        """The column of each n-gram, shortest first."""
        return np.concatenate(list(self._columns(self.symbols([text]).values)), dtype=np.int32)

    def count(self, sets: Sequence[Texts]) -> sparse.csr_array:
        """`[sets, FEATURES]`. No n-gram spans two documents."""
        if not all(sets):
            raise DataError("A set of texts is empty, so it has no n-grams. Give it at least one document.")
        return self._rows([[document.text for document in texts] for texts in sets], counted=True)

    def count_each(self, texts: Sequence[str]) -> sparse.csr_array:
        """`[texts, FEATURES]`."""
        return self._rows([[text] for text in texts], counted=True)

    def occurring(self, texts: Sequence[str]) -> sparse.csr_array:
        """`[texts, FEATURES]`: 1 for each n-gram that a text has."""
        return self._rows([[text] for text in texts], counted=False)

    def _rows(self, sets: Sequence[Sequence[str]], counted: bool) -> sparse.csr_array:
        columns, counts, sizes = [], [], [np.zeros(1, int)]
        for part in _batches([sum(map(len, texts)) for texts in sets]):
            cells = self._sorted_cells(batch := sets[part])
            is_first = np.ones(len(cells), bool)
            np.not_equal(cells[1:], cells[:-1], out=is_first[1:])
            firsts = np.flatnonzero(is_first)
            if counted:
                counts.append(np.diff(firsts, append=len(cells)).astype(np.float32))
            cells = cells.take(firsts)
            sizes.append(np.diff(np.searchsorted(cells, np.arange(len(batch) + 1, dtype=np.uint32) << FEATURE_BITS)))
            columns.append(cells & FEATURES - 1)
        starts = np.cumsum(np.concatenate(sizes), dtype=np.int32)
        data = np.concatenate(counts) if counted else np.ones(starts[-1], np.float32)
        return sparse.csr_array((data, np.concatenate(columns).view(np.int32), starts), shape=(len(sets), FEATURES))

    def _sorted_cells(self, sets: Sequence[Sequence[str]]) -> np.ndarray:
        """Each n-gram as one number, whose high bits are its row and whose low bits are its column."""
        texts = [text for own in sets for text in own]
        rows = (np.arange(len(sets), dtype=np.uint32) << FEATURE_BITS).repeat([len(own) for own in sets])
        parts = _batches([len(text) for text in texts])  # one set may hold many long texts
        cells = np.concatenate([found for part in parts for found in self._cells(texts[part], rows[part])])
        cells.sort()
        return cells[: cells.searchsorted(np.uint32(NO_NGRAM))]

    def _cells(self, texts: Sequence[str], rows: np.ndarray) -> Iterator[np.ndarray]:
        values, ends = self.symbols(texts)
        rows = rows.repeat(np.diff(ends, prepend=0))
        for order, cells in zip(self.orders, self._columns(values), strict=True):
            cells |= rows[: len(cells)]
            across = ends[:, None] - np.arange(1, order)  # these would reach into the next text
            cells[across[(across >= 0) & (across < len(cells))]] = NO_NGRAM
            yield cells

    def _columns(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """Those of each order's n-grams. A rolling hash is ten times as fast as slicing strings."""
        values = np.add(values, 1, dtype=np.uint64)
        hashes = np.zeros(len(values), np.uint64)
        for order in range(1, self.orders.stop):
            last = values[order - 1 :]
            hashes = hashes[: len(last)]
            hashes += last
            hashes *= MIXER
            hashes ^= hashes >> np.uint64(32)
            if order in self.orders:
                yield hashes.astype(np.uint32) & FEATURES - 1


def _batches(lengths: Sequence[int]) -> Iterator[slice]:
    start = characters = 0
    for end, length in enumerate(lengths, 1):
        characters += length
        if characters >= BATCH_CHARACTERS or end in (start + BATCH_ROWS, len(lengths)):
            yield slice(start, end)
            start, characters = end, 0


VIEWS = (
    View("characters", symbols.characters, range(2, 6), rare_weigh_more=True),
    View("shapes", symbols.shapes, range(1, 6), rare_weigh_more=False),
    View("words", symbols.token_hashes, range(1, 3), rare_weigh_more=True),
)


def widespread_tokens(sets: Sequence[Texts], count: int) -> np.ndarray:
    """The hashes of the lower-case tokens that most sets use, which one author's subject cannot change."""
    used = [{_forms(token)[1] for token in symbols.tokens([one.text for one in texts])[0]} for texts in sets]
    hashes, users = np.unique(np.array([token for tokens in used for token in tokens], "u4"), return_counts=True)
    return hashes[np.argsort(-users, kind="stable")[:count]]


def masked_view(kept: np.ndarray) -> View:
    """Words and signs, where a word that is not among the `kept` hashes shows only the start of its shape."""
    return View("masked", partial(_masked_hashes, frozenset(kept.tolist())), range(1, 4), rare_weigh_more=False)


def rows_with_feature(counts: sparse.csr_array) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def unit_rows(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Logarithmic counts times each feature's weight, at length one. A row with no features stays zero."""
    rows = counts.copy()
    rows.data = (1 + np.log(rows.data)) * weights[rows.indices].astype(np.float32)
    rows.eliminate_zeros()
    return normalize(rows, copy=False)


def count_sketch(rows: sparse.csr_array, number: int, dimensions: int) -> np.ndarray:
    """Add each feature, with a random sign, to a random dimension. Rows of another `number` get other ones."""
    features = rows.indices.astype(np.uint64) + np.uint64(number * FEATURES)
    hashes = (features * MIXER >> np.uint64(33)).astype(int)
    folded = np.where(hashes & 1, rows.data, -rows.data), (hashes >> 1) % dimensions, rows.indptr
    return sparse.csr_array(folded, shape=(rows.shape[0], dimensions)).toarray()


class Cosines:
    """Products of fixed unit rows with any others.

    Most of a sparse product's work is in the features that many texts have, so those are multiplied densely.
    Sums are in float64, since normalization magnifies rounding that depends on which rows share a block.
    """

    def __init__(self, rows: sparse.csr_array) -> None:
        holders = rows_with_feature(rows)
        common = np.flatnonzero(holders > DENSE_SHARE * rows.shape[0])
        self._common = np.sort(common[np.argsort(-holders[common])[:MAX_DENSE_FEATURES]])
        rows = rows.astype(np.float64)
        self._dense = rows[:, self._common].toarray().T
        rows.data[np.isin(rows.indices, self._common)] = 0
        rows.eliminate_zeros()
        self._sparse = rows.T.tocsr()

    def __call__(self, others: sparse.csr_array) -> np.ndarray:
        """`[others, rows]`."""
        others = others.astype(np.float64)
        return others[:, self._common].toarray() @ self._dense + (others @ self._sparse).toarray()

"""Ridge classifiers over one attribution problem's candidates, which the amounts of their text do not sway.

A plain classifier gives any new text to the candidate with the most examples, whatever the class weights. Here each
candidate's score is measured from what other people's held-out works score for that candidate, and set against what
the candidate's own held-out works reach. No text has to be thrown away for that.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol, Self

import numpy as np
from scipy import linalg, sparse

from authorship.documents import Texts
from authorship.errors import DataError
from authorship.methods.scorer import blocks
from authorship.methods.symbols import TOKEN
from authorship.methods.views import FEATURES, VIEWS, View

# The solver holds the square of the number of passages, and every n-gram of their characters.
MAX_EXAMPLES, MAX_CHARACTERS = 6000, 10_000_000
# Works are cut in two ways, whose errors partly cancel. Each gives the number of passages that the smallest candidate
# should have, and the shortest and longest passage in characters. Much text in all makes passages longer than that.
CUTS = ((16, 250, 1000), (4, 1000, 2000))
PASSAGES_IN_ALL = 1500
# The raw scores of a candidate with more passages vary more, for other people's texts too: by about this power of
# their number. And a middling score says less for them.
SPREAD_EXPONENT, DISCOUNT_PER_LOG_PASSAGE = 0.25, 0.1
# How much of their own works' lead a candidate's score gives up. It would be half if a few works showed it exactly.
OWN_SHARE = 0.2
# The spread of wrong candidates' raw scores that is assumed where few passages show it.
PRIOR_SPREAD, PRIOR_PASSAGES = 0.05, 2
LONE_PASSAGE_SHARE = 0.1
DENSE_SHARE, MAX_DENSE_FEATURES = 0.06, 8192  # about where a dense column becomes the faster one
ROWS_AT_ONCE, HOLDERS_AT_ONCE = 64, 2**20

CHARACTERS, SHAPES, WORDS = VIEWS
# Among word pairs, which are far more, the choice of single words would count for little.
VOCABULARY = replace(
    WORDS, name="vocabulary", symbols=lambda texts: WORDS.symbols([text.lower() for text in texts]), orders=range(1, 2)
)
CLASSIFIERS = ((0, CHARACTERS), (1, SHAPES), (2, WORDS), (2, VOCABULARY))  # each with the view that it counts for


class Kernel(Protocol):
    """The cosines of the known passages, in any features."""

    def own_cosines(self) -> np.ndarray:
        """`[known passages, known passages]`."""

    def cosines(self, texts: Sequence[str]) -> np.ndarray:
        """`[texts, known passages]`."""


def classify(
    questioned: Sequence[Texts], candidates: Sequence[Texts], penalty: float, longest: int, most: int
) -> np.ndarray:
    """`[views, questioned, candidates]`: each candidate's lead on the mean, less a share of their own works' lead.

    Args:
        questioned: The texts of each question. They are cut as the known works are, and get their passages' mean.
        candidates: Each candidate's works.
        penalty: The ridge penalty.
        longest: The most characters to aim at for a passage.
        most: The most passages to learn from. Above it, those of the most prolific candidates are sampled.
    """
    cuts = [_Examples.of(candidates, length, most) for length in _passage_lengths(candidates, longest)]
    return np.mean([_scores(questioned, examples, penalty) for examples in cuts], axis=0)


def classify_by(
    kernel_of: Callable[[Sequence[str]], Kernel],
    questioned: Sequence[Texts],
    candidates: Sequence[Texts],
    penalty: float,
    length: int,
) -> np.ndarray:
    """`[questioned, candidates]`: as `classify`, by the kernel of the known passages, each of about `length`."""
    examples = _Examples.of(candidates, length, MAX_EXAMPLES)
    return _Classifier(kernel_of(examples.texts), examples, penalty).score(questioned)


def _scores(questioned: Sequence[Texts], examples: "_Examples", penalty: float) -> np.ndarray:
    scores = np.zeros((len(VIEWS), len(questioned), examples.authors[-1] + 1))
    total = 0.0
    for part, view in CLASSIFIERS:
        classifier = _Classifier(_NgramSets(view, examples.texts), examples, penalty)
        total += classifier.weight
        scores[part] += classifier.weight * classifier.score(questioned)
        del classifier  # before the next is made
    return scores * len(VIEWS) / total


def explain(
    asked: Sequence[tuple[str, int, int]], candidates: Sequence[Texts], penalty: float, longest: int, most: int
) -> list[np.ndarray]:
    """For each text and two rivals: each n-gram's weight for the first, spread over the characters where it stands."""
    examples = _Examples.of(candidates, max(_passage_lengths(candidates, longest)), most)
    steps = [np.zeros(len(text) + 1) for text, _, _ in asked]
    for view in (CHARACTERS, WORDS):  # a shape stands for a varying run of characters
        sets = _NgramSets(view, examples.texts)
        coefficients = _Classifier(sets, examples, penalty).coefficients
        for own, (text, first, second) in zip(steps, asked, strict=True):
            starts, ends = _spans(view, text)
            distinct, inverse, counts = np.unique(view.features(text), return_inverse=True, return_counts=True)
            of_features = sets.feature_weights(coefficients[:, first] - coefficients[:, second])
            weights = (of_features[distinct] / counts / np.sqrt(len(distinct) + 1))[inverse]
            np.add.at(own, starts, weights / (ends - starts))
            np.add.at(own, ends, -weights / (ends - starts))
    return [own.cumsum()[:-1] for own in steps]


def _spans(view: View, text: str) -> tuple[np.ndarray, np.ndarray]:
    """Where each of the view's n-grams starts and ends."""
    words = [token.span() for token in TOKEN.finditer(text)]
    symbols = np.array(words if view is WORDS else [(n, n + 1) for n in range(len(text))], int).reshape(-1, 2)
    starts = np.concatenate([symbols[: max(len(symbols) - order + 1, 0), 0] for order in view.orders])
    return starts, np.concatenate([symbols[order - 1 :, 1] for order in view.orders])


def passages(text: str, length: int) -> list[str]:
    """Cut a text into equal parts of about `length` characters. A shorter one stays whole."""
    count = max(1, round(len(text) / length))
    return [text[start:end] for start, end in pairwise(len(text) * n // count for n in range(count + 1))]


def passage_weights(texts: Sequence[str]) -> np.ndarray:
    """A short passage says less."""
    return np.sqrt([1 + len(text) for text in texts])


def _passage_lengths(candidates: Sequence[Texts], longest: int) -> list[int]:
    sizes = [sum(len(work.text) for work in own) for own in candidates]
    preferred = [np.clip(min(sizes) / count, low, high) for count, low, high in CUTS]
    return sorted({int(min(max(length, sum(sizes) / PASSAGES_IN_ALL), longest)) for length in preferred})


@dataclass(frozen=True)
class _Examples:
    """The passages that are learned from, in the order of their candidates and works."""

    texts: Sequence[str]
    authors: np.ndarray
    works: np.ndarray  # numbered through all the candidates
    length: int  # the characters that were aimed at

    @classmethod
    def of(cls, candidates: Sequence[Texts], length: int, most: int) -> Self:
        if len(candidates) > most:
            raise DataError(
                f"Classifiers are trained on at most {most} candidates, and this problem has "
                f"{len(candidates)}. Use --task retrieval."
            )
        if not all(candidates):
            raise DataError("A candidate has no texts to learn from. Give each at least one document.")
        works = [(author, work.text) for author, own in enumerate(candidates) for work in own]
        found = [(author, n, part) for n, (author, text) in enumerate(works) for part in passages(text, length)]
        affordable = max(len(found) * MAX_CHARACTERS // (1 + sum(len(text) for _, text in works)), len(candidates))
        kept = _sample(np.array([author for author, _, _ in found]), min(most, affordable))
        authors, numbers, texts = zip(*(found[n] for n in kept), strict=True)
        return cls(texts, np.array(authors), np.array(numbers), length)


class _Classifier:
    """One kernel's ridge regression of each candidate against the rest.

    Scores are in standard deviations of the scores of wrong candidates, so views and problems share a scale.

    Attributes:
        coefficients: `[known passages, candidates]`.
        weight: How much it counts among the views. One that tells the held-out works apart counts more.
    """

    def __init__(self, kernel: Kernel, examples: _Examples, penalty: float) -> None:
        authors, counts = examples.authors, np.bincount(examples.authors)
        self._kernel, self._length = kernel, examples.length
        coefficients, held_out = _ridge(kernel.own_cosines(), examples, penalty)

        # Each rival counts the same in what a wrong score is, but for one whose only passage is the held-out one.
        shares = np.where(counts > 1, 1 / counts, LONE_PASSAGE_SHARE)
        wrong = (authors[:, None] != np.arange(len(counts))) * shares[authors, None]
        wrong /= wrong.sum(axis=0)
        baselines = (wrong * held_out).sum(axis=0)
        growth = (counts / np.exp(np.log(counts).mean())) ** SPREAD_EXPONENT
        variance = (wrong * ((held_out - baselines) / growth) ** 2).sum(axis=0).mean()
        shown = [len(authors) - len(counts), PRIOR_PASSAGES]
        spread = growth * np.sqrt(np.average([variance, PRIOR_SPREAD**2], weights=shown))
        offsets = baselines / spread + DISCOUNT_PER_LOG_PASSAGE * np.log(counts)
        own = _own_leads(_less_mean(held_out / spread - offsets), examples)
        self.coefficients = _less_mean(coefficients / spread)
        self._offsets = _less_mean(offsets) + OWN_SHARE * own
        self.weight = 1 + max(float(own.mean()), 0)

    def score(self, questioned: Sequence[Texts]) -> np.ndarray:
        """`[questioned, candidates]`: the mean over each question's passages."""
        questions = [[part for text in texts for part in passages(text.text, self._length)] for texts in questioned]
        parts = [part for question in questions for part in question]
        owners = np.repeat(np.arange(len(questions)), [len(question) for question in questions])
        weights = passage_weights(parts)
        weights /= np.bincount(owners, weights)[owners]
        scores = np.zeros((len(questions), len(self._offsets)))
        for block, rows in zip(blocks(parts), blocks(range(len(parts))), strict=True):
            found = (self._kernel.cosines(block) + 1.0) @ self.coefficients - self._offsets
            np.add.at(scores, owners[rows], weights[rows, None] * found)
        return scores


def _ridge(cosines: np.ndarray, examples: _Examples, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """The dual coefficients, and each passage's scores by the classifier that lacks its work.

    Blocks of the inverse give every held-out score without another fit (Rifkin and Lippert 2007).
    """
    authors, counts = examples.authors, np.bincount(examples.authors)
    targets = authors[:, None] == np.arange(len(counts))
    kernel = cosines + 1  # the constant stands in for an intercept
    kernel[np.diag_indices_from(kernel)] += penalty * counts[authors] / counts.mean()  # equal class weights
    factor = linalg.cholesky(kernel.T, lower=True, overwrite_a=True)
    root, _ = linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)
    by_author = np.add.reduceat(root.T, counts.cumsum() - counts).T  # the product with the targets
    coefficients = linalg.blas.dtrmm(1, root, by_author, lower=True, trans_a=True, overwrite_b=True)
    errors, edges = np.empty(coefficients.shape), _held_out_edges(authors, examples.works)
    for size in np.unique(np.diff(edges)).tolist():  # groups of one size are solved together
        starts = edges[:-1][np.diff(edges) == size]
        columns = (root[start:, start : start + size] for start in starts.tolist())
        groups = starts[:, None] + np.arange(size)
        errors[groups] = np.linalg.solve([own.T @ own for own in columns], coefficients[groups])
    return coefficients, targets - errors


def _own_leads(leads: np.ndarray, examples: _Examples) -> np.ndarray:
    """The mean lead of each candidate on their own held-out works.

    The halves of a single work share its subject and would set the bar too high, so its author gets the others' mean.
    """
    authors = examples.authors
    own = np.bincount(authors, leads[np.arange(len(authors)), authors]) / np.bincount(authors)
    several = np.bincount(authors[np.unique(examples.works, return_index=True)[1]]) > 1
    return np.where(several, own, own[several].mean() if several.any() else 0)


def _less_mean(scores: np.ndarray) -> np.ndarray:
    return scores - scores.mean(axis=-1, keepdims=True)


def _held_out_edges(authors: np.ndarray, works: np.ndarray) -> np.ndarray:
    """Where each work's passages start and end. An only work is halved, so that a half still stands for its author."""
    counts = np.bincount(authors)
    ends = counts.cumsum()
    middles = (ends - counts // 2)[works[ends - counts] == works[ends - 1]]
    return np.unique([0, *np.flatnonzero(np.diff(works)) + 1, *middles, len(works)])


def _sample(authors: np.ndarray, limit: int) -> np.ndarray:
    """The places of at most `limit` passages. The most prolific candidates keep equally many, evenly spaced."""
    counts = np.bincount(authors)
    most = min(counts.max(), limit)
    while np.minimum(counts, most).sum() > limit:
        most -= 1
    spans = zip(counts.cumsum() - counts, counts, np.minimum(counts, most), strict=True)
    return np.concatenate([start + np.arange(kept) * count // kept for start, count, kept in spans])


class _NgramSets:
    """Which of a view's n-grams occur in each passage.

    Counts and IDF would favor names and topic words, which repeat within a text and do not carry over to the next
    topic. The products of such rows are whole numbers, so float32 is exact.
    """

    def __init__(self, view: View, texts: Sequence[str]) -> None:
        self._view = view
        rows = view.occurring(texts)
        self._norms = _norms(rows)
        features, holders = np.unique(rows.indices, return_counts=True)
        common = np.flatnonzero(holders > DENSE_SHARE * len(texts))
        common = common[np.argsort(-holders[common], kind="stable")[:MAX_DENSE_FEATURES]]
        self._common, self._seen = len(common), len(features)
        self._columns = np.full(FEATURES, self._seen, np.int32)  # the last column takes the unseen n-grams
        self._columns[np.append(features[common], np.delete(features, common))] = np.arange(self._seen)
        self._dense, rare = self._split(rows)
        del rows  # the largest array, before the next is made
        self._rare = rare.T.tocsr()

    def own_cosines(self) -> np.ndarray:
        return self._cosines(self._dense, self._rare.T.tocsr(), self._norms)

    def cosines(self, texts: Sequence[str]) -> np.ndarray:
        rows = self._view.occurring(texts)
        return self._cosines(*self._split(rows), _norms(rows))

    def feature_weights(self, coefficients: np.ndarray) -> np.ndarray:
        scaled = coefficients / self._norms
        return np.concatenate([scaled @ self._dense, self._rare @ scaled])[self._columns]

    def _split(self, rows: sparse.csr_array) -> tuple[np.ndarray, sparse.csr_array]:
        """Most of a sparse product's work is in the n-grams that many passages have, so those are made dense."""
        dense, parts = np.empty((rows.shape[0], self._common + 1), np.float32), []
        for start in range(0, len(dense), ROWS_AT_ONCE):
            block, edges = dense[start : start + ROWS_AT_ONCE], rows.indptr[start : start + ROWS_AT_ONCE + 1]
            columns = self._columns.take(rows.indices[edges[0] : edges[-1]])
            entries = np.ones(len(columns), np.float32), np.minimum(columns, self._common), edges - edges[0]
            sparse.csr_array(entries, block.shape).toarray(out=block)
            parts.append(columns.compress(columns >= self._common) - self._common)
        starts = np.cumsum([0, *dense[:, -1].astype(int)], dtype=np.int32)  # that column counts the rare ones
        rare = np.concatenate(parts)
        shape = rows.shape[0], self._seen - self._common + 1
        return dense[:, :-1], sparse.csr_array((np.ones(len(rare), np.float32), rare, starts), shape=shape)

    def _cosines(self, dense: np.ndarray, rare: sparse.csr_array, norms: np.ndarray) -> np.ndarray:
        shared = dense @ self._dense.T
        _add_shared(shared, rare, self._rare)
        cosines = shared / norms[:, None]
        cosines /= self._norms
        return cosines


def _add_shared(counts: np.ndarray, rows: sparse.csr_array, holders: sparse.csr_array) -> None:
    """Add `rows @ holders`, where all entries are 1.

    Joining the lists of holders of a row's n-grams, and counting those, is several times faster than SciPy's product.
    """
    step = max(1, HOLDERS_AT_ONCE * len(counts) // (1 + int(np.diff(holders.indptr)[rows.indices].sum())))
    for start in range(0, len(counts), step):
        edges = rows.indptr[start : start + step + 1]
        lists = holders[rows.indices[edges[0] : edges[-1]]]
        block = counts[start : start + step]
        block += sparse.csr_array((lists.data, lists.indices, lists.indptr[edges - edges[0]]), block.shape).toarray()


def _norms(rows: sparse.csr_array) -> np.ndarray:
    return np.sqrt(np.diff(rows.indptr).clip(1))

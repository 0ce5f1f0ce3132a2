"""How far each text is from each other, by Delta or by any method, and the first two principal components."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from scipy.linalg import eigh
from sklearn.preprocessing import KernelCenterer

from authorship.casework.exploration.texts import Counted
from authorship.casework.scoring import Method
from authorship.documents import Document
from authorship.errors import DataError
from authorship.methods.delta import DeltaScorer, Norms, deltas
from authorship.methods.symbols import TOKEN
from authorship.progress import progress
from authorship.search import require_finite

PASSAGES = 20  # of a text, of which each repeated tree reads half
NEAREST_GAP = 0.1  # of the scores' range


@dataclass(frozen=True)
class Comparison:
    measure: Literal["burrows", "cosine", "score"]
    distances: np.ndarray
    products: np.ndarray  # the inner products from which the principal components come
    repeats: Iterator[np.ndarray]  # the distances for each tree of the consensus
    word_counts: list[int]


def by_delta(scorer: DeltaScorer, norms: Norms, texts: Sequence[Counted], trees: int) -> Comparison:
    """As in stylo, the repeats use more and more of the most frequent words: by default 100, 200 and so on to 1,000."""
    z_scores = norms.z_scores([text.counts for text in texts])

    def among(words: int) -> np.ndarray:
        return _tidy(deltas(z_scores[:, :words], z_scores[:, :words], scorer.distance))

    counts = sorted({-(-len(norms.words) * n // trees) for n in range(1, trees + 1)})
    return Comparison(scorer.distance, among(len(norms.words)), z_scores @ z_scores.T, map(among, counts), counts)


def by_scores(method: Method, texts: Sequence[Counted], trees: int) -> Comparison:
    """A method has no word list to vary, so each repeat reads a random half of every text's passages.

    This is the delete-half jackknife. It varies about as a bootstrap does, and repeats no passage, which a method
    would take for a habit.
    """

    def repeats() -> Iterator[np.ndarray]:
        random, passages = np.random.default_rng(0), [_passages(text.work.text) for text in texts]
        for _ in progress(range(trees), "Repeating the tree"):
            yield _from_scores(method, [_half(own, random) for own in passages])

    distances = _from_scores(method, [text.work.text for text in texts])
    return Comparison("score", distances, -distances, repeats(), [])


def _from_scores(method: Method, texts: Sequence[str]) -> np.ndarray:
    """How far the mean of a pair's two scores falls short of the top of the scale.

    Neither Ward's tree nor the principal components' directions depend on where that top is put. A cosine has its own,
    the score of every text against itself. Other scores have none, so it is put a little above the best pair.
    """
    sides = [(Document(text),) for text in texts]
    method.fit(sides)
    scores = require_finite(np.concatenate(list(method.scorer.score_matrix(sides, sides)))).astype(float)
    scores = (scores + scores.T) / 2
    own, others = scores.diagonal(), scores[np.triu_indices_from(scores, 1)]
    has_top = np.allclose(own, scores.max(), atol=1e-5)
    return _tidy((own.max() if has_top else others.max() + NEAREST_GAP * np.ptp(others)) - scores)


def _tidy(distances: np.ndarray) -> np.ndarray:
    """Exactly symmetric, not negative and with a diagonal of 0, whatever the rounding."""
    upper = np.triu(distances, 1).clip(0)
    return upper + upper.T


def _passages(text: str) -> list[str]:
    """About equally long, and cut between tokens."""
    tokens = (TOKEN.search(text, len(text) * n // PASSAGES) for n in range(1, PASSAGES))
    cuts = sorted({0, len(text), *(token.end() for token in tokens if token)})
    return [text[start:end] for start, end in pairwise(cuts) if text[start:end].strip()]


def _half(passages: Sequence[str], random: np.random.Generator) -> str:
    return "".join(passages[n] for n in np.sort(random.permutation(len(passages))[: (len(passages) + 1) // 2]))


def principal_components(products: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`[texts, 2]`, and each component's share of the variance.

    scikit-learn's kernel PCA refuses scores that are no true inner products, which many methods' are not.
    """
    values, vectors = eigh(KernelCenterer().fit_transform(products))
    if values[-1] < 1e-9:
        raise DataError("The method finds no difference between the texts. Give other texts, or another --method.")
    values = np.where(values > 1e-9 * values[-1], values, 0)[::-1]
    points = vectors[:, ::-1][:, :2] * np.sqrt(values[:2])
    signs = np.sign(points[np.abs(points).round(9).argmax(axis=0), [0, 1]])  # the same picture on every machine
    return points * signs, values[:2] / values.sum()


def correlations(frequencies: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`[words, 2]`. A word or a component that does not vary has 0."""
    centered = np.where(np.ptp(frequencies, axis=0) > 0, frequencies - frequencies.mean(axis=0), 0)
    lengths = np.outer(np.linalg.norm(centered, axis=0), np.linalg.norm(points, axis=0))
    return np.divide(centered.T @ points, lengths, out=np.zeros_like(lengths), where=lengths > 0)

"""Burrows's Delta (Burrows 2002) and Cosine Delta (Smith and Aldridge 2011)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from sklearn.metrics.pairwise import cosine_similarity, manhattan_distances
from sklearn.preprocessing import normalize

from authorship.documents import Texts
from authorship.errors import DataError, ModelError, at_least, one_of
from authorship.methods.saved import Arrays
from authorship.methods.scorer import Scorer, State, blocks
from authorship.methods.symbols import WORD

Distance = Literal["burrows", "cosine"]


def split_words(text: str, lowercase: bool = True) -> list[str]:
    return WORD.findall(text.lower() if lowercase else text)


def most_frequent(counts: Sequence[Counter[str]], most: int) -> list[str]:
    """The commonest words of all the texts together. Ties go by the alphabet."""
    totals: Counter[str] = Counter()
    for count in counts:
        totals.update(count)
    return sorted(totals, key=lambda word: (-totals[word], word))[:most]


def frequencies(counts: Sequence[Counter[str]], words: Sequence[str]) -> np.ndarray:
    """`[texts, words]`: each word's share of all the text's words."""
    return np.array([np.array([count.get(word, 0) for word in words]) / max(count.total(), 1) for count in counts])


def deltas(left: np.ndarray, right: np.ndarray, distance: Distance) -> np.ndarray:
    """`[left, right]`: the distances between rows of z-scores."""
    if distance == "burrows":
        return manhattan_distances(left, right) / left.shape[1]
    return 1 - cosine_similarity(left, right)


@dataclass(frozen=True)
class Norms:
    """The reference's most frequent words, and how their relative frequencies vary between its authors."""

    words: list[str]
    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def of(cls, counts: Sequence[Counter[str]], most: int) -> "Norms":
        """The deviation is the sample's, as in stylo. A word whose frequency never varies has no z-score."""
        if len(counts) < 2:
            raise DataError(
                f"delta takes its z-scores from 2 or more reference authors and has {len(counts)}. Add more."
            )
        words = most_frequent(counts, most)
        shares = frequencies(counts, words)
        varies = np.ptp(shares, axis=0) > 0
        if not varies.any():
            raise DataError(
                "No word's frequency differs between the reference texts, so delta has nothing to compare. "
                "Use more text, or --method ngram."
            )
        words, shares = [words[n] for n in np.flatnonzero(varies)], shares[:, varies]
        return cls(words, shares.mean(axis=0), shares.std(axis=0, ddof=1))

    def z_scores(self, counts: Sequence[Counter[str]]) -> np.ndarray:
        return (frequencies(counts, self.words) - self.mean) / self.deviation


class DeltaScorer(Scorer):
    """The negated Delta distance between z-scores of the most frequent words, so that 0 means identical.

    Args:
        distance: `burrows` is the mean absolute difference; `cosine` is one minus the cosine.
        words: How many of the reference's most frequent words to compare.
        lowercase: Count words without regard to case.
    """

    name = "delta"

    def __init__(self, distance: Distance = "cosine", words: int = 1000, lowercase: bool = True) -> None:
        one_of(Distance, "delta.distance", distance)
        at_least(1, "delta.words", words)
        self.distance = distance
        self.words = words
        self.lowercase = lowercase
        self._norms: Norms | None = None

    def fit(self, reference: Sequence[Texts]) -> None:
        self._norms = self._measure(reference)

    def score_pairs(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> np.ndarray:
        scores: list[float] = []
        for sides in zip(blocks(questioned), blocks(known), strict=True):
            left, right = (self.norms.z_scores(self._counts(side)) for side in sides)
            if self.distance == "burrows":
                scores.extend(-np.abs(left - right).mean(axis=1))
            else:
                scores.extend((normalize(left) * normalize(right)).sum(axis=1) - 1)
        return np.array(scores)

    def score_matrix(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> Iterator[np.ndarray]:
        return self._matrix(questioned, known, self.norms)

    def score_candidates(self, questioned: Sequence[Texts], candidates: Sequence[Texts]) -> np.ndarray:
        """Take the words and their norms from the candidates' own documents, as stylometry does within a corpus."""
        if len(candidates) == 1:
            return super().score_candidates(questioned, candidates)
        norms = self._measure([(document,) for texts in candidates for document in texts])
        return np.concatenate(list(self._matrix(questioned, candidates, norms)))

    def _get_state(self) -> State:
        return {"vocabulary": self.norms.words}, {"mean": self.norms.mean, "deviation": self.norms.deviation}

    def _set_state(self, config: dict[str, Any], arrays: Arrays) -> None:
        words = config["vocabulary"]
        self._norms = Norms(words, arrays["mean"].reshape(len(words)), arrays["deviation"].reshape(len(words)))

    @property
    def norms(self) -> Norms:
        """What `fit` measured."""
        if self._norms is None:
            raise ModelError("delta has no word list yet. Call fit with reference authors, or load a saved model.")
        return self._norms

    def _measure(self, reference: Sequence[Texts]) -> Norms:
        return Norms.of(self._counts(reference), self.words)

    def _matrix(self, questioned: Sequence[Texts], known: Sequence[Texts], norms: Norms) -> Iterator[np.ndarray]:
        right = norms.z_scores(self._counts(known))
        for block in blocks(questioned):
            yield -deltas(norms.z_scores(self._counts(block)), right, self.distance)

    def _counts(self, sets: Sequence[Texts]) -> list[Counter[str]]:
        texts = ("\n".join(document.text for document in own) for own in sets)
        return [Counter(split_words(text, self.lowercase)) for text in texts]

"""Scores from every passage of the texts: a classifier among candidates, and pairs set against a reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import linalg

from authorship.documents import Document, Texts
from authorship.errors import DataError
from authorship.methods.classifier import classify_by, passage_weights, passages
from authorship.methods.cohort import MIN_IMPOSTORS, Cohort, NormalizedCosines, choose_impostors
from authorship.methods.discriminants import unit
from authorship.methods.luar.passages import PASSAGE_LENGTH, PassageEncoder
from authorship.methods.sampling import stretches
from authorship.methods.saved import Arrays
from authorship.methods.scorer import State, blocks
from authorship.progress import progress

PENALTY = 0.1
SPREAD_FLOOR = 0.1  # of the features' mean spread, so that a unit which seldom fires does not count as much as any
EMBEDDING_IN_KERNEL, EMBEDDING_IN_PAIRS = 0.3, 0.5  # the embedding's shares; the activations have the rest
MOST_IMPOSTORS, IMPOSTOR_CHARACTERS = 200, 6000
MOST_DEVIATIONS, DIRECTIONS = 2000, 256
WHITENED_ABOVE = 3  # times the features' mean variance
EPISODES_AT_ONCE = 64


def classify(encoder: PassageEncoder, questioned: Sequence[Texts], candidates: Sequence[Texts]) -> np.ndarray:
    """`[questioned, candidates]`: the leads of a ridge classifier that is fitted to the candidates' passages."""
    _require_texts([*questioned, *candidates])
    return classify_by(partial(_Kernel, encoder), questioned, candidates, PENALTY, PASSAGE_LENGTH)


@dataclass(frozen=True)
class _Standardizer:
    """Standardizes one kind of feature by some passages' statistics, and gives each row the length one."""

    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray) -> Self:
        spread = rows.std(axis=0)
        return cls(rows.mean(axis=0), spread + max(SPREAD_FLOOR * spread.mean(), 1e-4))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return unit((rows - self.mean) / self.spread)


class _Kernel:
    """The weighted mean of the cosines of the passages' peaks, rates and embeddings, standardized over known ones."""

    def __init__(self, encoder: PassageEncoder, texts: Sequence[str]) -> None:
        self._encoder = encoder
        kinds = self._kinds(texts)
        self._standardizers = list(map(_Standardizer.of, kinds))
        self._rows = self._joined(kinds)

    def own_cosines(self) -> np.ndarray:
        return (self._rows @ self._rows.T).astype(np.float64)

    def cosines(self, texts: Sequence[str]) -> np.ndarray:
        return self._joined(self._kinds(texts)) @ self._rows.T

    def _kinds(self, texts: Sequence[str]) -> list[np.ndarray]:
        found = self._encoder.features(texts)
        return [found.peaks, found.rates, self._encoder.embeddings(found.means, [1] * len(texts))]

    def _joined(self, kinds: Sequence[np.ndarray]) -> np.ndarray:
        shares = (1 - EMBEDDING_IN_KERNEL) / 2, (1 - EMBEDDING_IN_KERNEL) / 2, EMBEDDING_IN_KERNEL
        return np.hstack([s**0.5 * own(rows) for s, own, rows in zip(shares, self._standardizers, kinds, strict=True)])


@dataclass(frozen=True)
class _Space:
    """Activations, standardized by a reference, and shrunk in the directions in which one text's passages vary most.

    This is within-class covariance normalization, from speaker verification. The classes are texts and not authors,
    so the reference's own texts gain nothing from it, and can still test the method.
    """

    peaks: _Standardizer
    rates: _Standardizer
    directions: np.ndarray  # [directions, features], each as long as the root of the share that it loses

    @classmethod
    def fit(cls, encoder: PassageEncoder, texts: Sequence[str]) -> Self:
        found = encoder.features([part for text in texts for part in passages(text, PASSAGE_LENGTH)])
        plain = cls(_Standardizer.of(found.peaks), _Standardizer.of(found.rates), np.empty(0))
        cut = [passages(text, min(PASSAGE_LENGTH, max(1, len(text) // 2))) for text in texts]  # at least in two
        cut = cut[:: -(-sum(map(len, cut)) // MOST_DEVIATIONS)]
        found = encoder.features([part for own in cut for part in own])
        rows = np.split(plain.standardized(found.peaks, found.rates), np.cumsum(list(map(len, cut)))[:-1])
        deviations = np.vstack([own - own.mean(axis=0) for own in rows])
        count, width = deviations.shape
        largest = max(0, count - DIRECTIONS), count - 1
        squares, weights = linalg.eigh(deviations @ deviations.T, subset_by_index=largest)
        lost = 1 - 1 / np.sqrt(1 + squares.clip(0) / count * width / WHITENED_ABOVE)
        return cls(plain.peaks, plain.rates, unit(weights.T @ deviations) * np.sqrt(lost)[:, None])

    def standardized(self, peaks: np.ndarray, rates: np.ndarray) -> np.ndarray:
        return np.hstack([self.peaks(peaks), self.rates(rates)]) / 2**0.5

    def unit_vectors(self, encoder: PassageEncoder, sides: Sequence[Texts]) -> np.ndarray:
        """Each side's mean activations beside its episodes' mean embedding. Long sides are read a part at a time."""
        _require_texts(sides)
        place = {texts: n for n, texts in enumerate(dict.fromkeys(map(tuple, sides)))}
        episodes = [(n, episode) for texts, n in place.items() for episode in _episodes(texts, encoder.episode)]
        activations: Any = [0] * len(place)
        embeddings: Any = [0] * len(place)
        groups = blocks(episodes, EPISODES_AT_ONCE)
        for group in progress(groups, "Reading whole texts", disable=len(groups) < 2):
            texts, sizes = [text for _, own in group for text in own], [len(own) for _, own in group]
            found, weights = encoder.features(texts), passage_weights(texts).astype(np.float32)
            rows, pooled = self.standardized(found.peaks, found.rates), unit(encoder.embeddings(found.means, sizes))
            for (n, own), end, embedding in zip(group, np.cumsum(sizes), pooled, strict=True):
                span = slice(end - len(own), end)
                activations[n] += weights[span] @ rows[span]
                embeddings[n] += weights[span].sum() * embedding
        activations = np.stack(activations)
        activations -= activations @ self.directions.T @ self.directions
        return np.hstack([unit(activations), unit(np.stack(embeddings))])[[place[tuple(texts)] for texts in sides]]


class Reference:
    """Compares whole sides by their activations and by their embeddings, each normalized against impostors."""

    def __init__(self, encoder: PassageEncoder, space: _Space, cohort: Cohort, impostors: np.ndarray) -> None:
        self._space, width = space, space.directions.shape[1]
        parts = (slice(width), 1 - EMBEDDING_IN_PAIRS), (slice(width, None), EMBEDDING_IN_PAIRS)
        self._cosines = NormalizedCosines(partial(space.unit_vectors, encoder), cohort, impostors, parts)

    @classmethod
    def fit(cls, encoder: PassageEncoder, authors: Sequence[Texts]) -> Self:
        if len(authors) < MIN_IMPOSTORS:
            raise DataError(
                f"Whole texts are normalized against at least {MIN_IMPOSTORS} reference authors, and there are "
                f"{len(authors)}. Give texts by more authors, or use plain cosines with --luar.whole_texts false."
            )
        _require_texts(impostors := choose_impostors(authors, MOST_IMPOSTORS))
        sampled = [stretches([document.text for document in texts], IMPOSTOR_CHARACTERS) for texts in impostors]
        sides = [tuple(Document(text) for work in works for text in work) for works in sampled]
        space = _Space.fit(encoder, [document.text for texts in sides for document in texts])
        return cls(encoder, space, Cohort.of(impostors), space.unit_vectors(encoder, sides))

    @classmethod
    def from_state(cls, encoder: PassageEncoder, config: dict[str, Any], arrays: Arrays) -> Self:
        peaks, rates = (_Standardizer(*arrays[name]) for name in ("peaks", "rates"))
        space = _Space(peaks, rates, arrays["directions"].reshape(-1, len(peaks.mean) + len(rates.mean)))
        return cls(encoder, space, Cohort.from_json(config["cohort"]), arrays["impostors"])

    def state(self) -> State:
        config, arrays = self._cosines.state()
        kinds = {"peaks": self._space.peaks, "rates": self._space.rates}
        statistics = {name: np.stack([own.mean, own.spread]) for name, own in kinds.items()}
        return config, {**arrays, **statistics, "directions": self._space.directions}

    def pairs(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> np.ndarray:
        return self._cosines.pairs(questioned, known)

    def matrix(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> Iterator[np.ndarray]:
        return self._cosines.matrix(questioned, known)


def _episodes(texts: Texts, most: int) -> list[Sequence[str]]:
    """All passages, in runs of nearly equal numbers. A maximum drifts as it takes more than it did in training."""
    cut = [part for document in texts for part in passages(document.text, PASSAGE_LENGTH)]
    count = -(-len(cut) // most)
    return [cut[len(cut) * n // count : len(cut) * (n + 1) // count] for n in range(count)]


def _require_texts(sides: Sequence[Texts]) -> None:
    if not all(sides):
        raise DataError("A set of texts is empty, so it has no embedding. Give it at least one document.")

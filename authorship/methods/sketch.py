"""N-grams folded into one dense vector, alone or joined with an encoder's, so that authors can be indexed."""

from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any, Self

import numpy as np

from authorship.documents import Texts
from authorship.errors import DataError, ModelError, at_least
from authorship.methods import halves
from authorship.methods.cohort import choose_impostors
from authorship.methods.discriminants import unit, within_whitening
from authorship.methods.projection import NgramProjection
from authorship.methods.saved import read_model, write_model
from authorship.methods.scorer import Report, VectorScorer, blocks
from authorship.methods.views import FEATURES, VIEWS, count_sketch, rows_with_feature, unit_rows
from authorship.storage import atomic

UNSEEN_SETS = 1  # shrinks the mean, so that the only reference author still has a vector
MOST_AUTHORS, MOST_ENCODED_AUTHORS = 2000, 500  # that the projection and the encoder's whitening learn from
FEWEST_ACROSS_TOPICS = 20  # authors, since the discriminants then stand alone
ENCODER = "encoder"  # the folder within a saved model
# The encoder's squared length, beside discriminants of length one. It knows more of the topic than they do.
ENCODER_SHARE, ENCODER_SHARE_ACROSS_TOPICS = 1.5, 0.5
ENCODER_RIDGE = 1.0
FORMAT_VERSION = 2  # a plain sketch is still written as version 1


class SketchScorer(VectorScorer):
    """The cosine of one vector of n-grams, which an encoder's vector may join.

    The plain vector is a count sketch of the three n-gram views, less the reference's mean. The learned one has
    discriminants of the frequent n-grams, a count sketch of the rare ones and, if there is one, the encoder's vector.

    Args:
        dimensions: The length of the count sketch. Shorter ones take less memory and give noisier scores.
        checkpoint: An encoder to join: a run folder, a `.ckpt`, an exported model or a Hub id.
        learned: Learn from the reference what stays the same within an author. An encoder implies it.
        across_topics: Learn only what stays the same when an author changes topic, and leave the count sketch out.
            It needs 20 reference authors whose documents have two topics.
        trust_code: Allow the encoder to import the pooling class that it names.

    Example:
        >>> scorer = SketchScorer(dimensions=256, learned=True)
        >>> scorer.fit([["Well, well!", "Well, no!"], ["i guess so", "i think not"]])
        >>> scorer.embed(["Well, yes!"]).shape
        (1, 416)
    """

    name = "sketch"
    builds_on = "luar"
    needs_checkpoint = False

    def __init__(
        self,
        dimensions: int = 8192,
        checkpoint: str | None = None,
        learned: bool = False,
        across_topics: bool = False,
        trust_code: bool = False,
    ) -> None:
        at_least(16, "sketch.dimensions", dimensions)
        self.dimensions, self.across_topics = dimensions, across_topics
        self.learned = learned or across_topics or checkpoint is not None
        self.encoder: VectorScorer | None = None
        if checkpoint is not None:
            from authorship.methods.luar.scorer import LuarScorer  # late, since only an encoder needs torch

            self.encoder = LuarScorer(checkpoint, trust_code=trust_code)
        self._arrays: dict[str, np.ndarray] = {}
        self._projection: NgramProjection | None = None
        self._one_topic = 0

    def fit(self, reference: Sequence[Texts]) -> None:
        if not reference or not all(reference):
            raise DataError("sketch got no reference authors to weigh its features by. Give at least one, with a text.")
        if self.learned:
            self._learn(self._halves(choose_impostors(reference, MOST_AUTHORS)))
            return
        for view in VIEWS:
            authors = sum(rows_with_feature(view.count(block)) for block in blocks(reference))
            idf = view.rare_weigh_more * np.log((1 + len(reference)) / (1 + authors))
            self._arrays[view.name] = (1 + idf).astype(np.float32)
        total = reduce(np.add, (self._plain(block).sum(axis=0) for block in blocks(reference)))
        self._arrays["mean"] = total / (len(reference) + UNSEEN_SETS)

    def embed(self, sets: Sequence[Texts]) -> np.ndarray:
        arrays = self._fitted
        if self._projection is None:
            return np.concatenate([self._plain(block) for block in blocks(sets)]) - arrays["mean"]
        ngrams = np.concatenate([self._projection(block) for block in blocks(sets)])
        if self.encoder is None:
            return ngrams
        whitened = (unit(self.encoder.embed(sets)) - arrays["encoder.mean"]) @ arrays["encoder.whitening"]
        share = ENCODER_SHARE_ACROSS_TOPICS if self.across_topics else ENCODER_SHARE
        return np.hstack([share**0.5 * unit(whitened), ngrams])

    def report(self) -> Report:
        note = f"sketch left out {self._one_topic:,} reference authors, whose documents have under two topics."
        return ({"authors_without_two_topics": self._one_topic}, [note]) if self._one_topic else ({}, [])

    def save(self, folder: Path) -> None:
        if not self.learned:
            write_model(folder, self.name, {"options": {"dimensions": self.dimensions}}, self._fitted)
            return
        config = {"options": self.get_options(), ENCODER: self.encoder is not None}
        with atomic(folder) as scratch:
            write_model(scratch, self.name, config, self._fitted, FORMAT_VERSION)
            if self.encoder:
                self.encoder.save(scratch / ENCODER)

    @classmethod
    def load(cls, folder: Path, trust_code: bool = False) -> Self:
        with read_model(folder, cls.name, FORMAT_VERSION) as (config, arrays):
            joined: dict[str, Any] = {"checkpoint": str(folder / ENCODER), "trust_code": trust_code}
            scorer = cls(**config["options"], **(joined if config.get(ENCODER) else {}))
            if scorer.learned:
                scorer._projection = NgramProjection.checked(arrays, scorer._sketched)
                scorer._arrays = dict(scorer._projection.arrays)
            else:
                scorer._arrays = {view.name: arrays[view.name].reshape(FEATURES) for view in VIEWS}
                scorer._arrays["mean"] = arrays["mean"].reshape(scorer.dimensions)
            if scorer.encoder:
                scorer._arrays["encoder.mean"] = mean = arrays["encoder.mean"].ravel()
                scorer._arrays["encoder.whitening"] = arrays["encoder.whitening"].reshape(len(mean), len(mean))
        return scorer

    @property
    def _fitted(self) -> dict[str, np.ndarray]:
        if not self._arrays:
            raise ModelError("sketch has no weights yet. Call fit with reference authors, or load a saved model.")
        return self._arrays

    @property
    def _sketched(self) -> int:
        return 0 if self.across_topics else self.dimensions

    def _plain(self, sets: Sequence[Texts]) -> np.ndarray:
        vectors = np.zeros((len(sets), self.dimensions), np.float32)
        for number, view in enumerate(VIEWS):
            vectors += count_sketch(unit_rows(view.count(sets), self._arrays[view.name]), number, self.dimensions)
        return vectors

    def _halves(self, reference: Sequence[Texts]) -> list[halves.Halves]:
        if not self.across_topics:
            return list(map(halves.in_order, reference))
        found = list(filter(None, map(halves.by_topic, reference)))
        if len(found) < FEWEST_ACROSS_TOPICS:
            raise DataError(
                f"sketch.across_topics needs {FEWEST_ACROSS_TOPICS} reference authors who write on two topics, and has "
                f"{len(found)}. Fit it with evaluate.py --save_model on a corpus with topics (--data.columns.topic), "
                "or use --sketch.learned true."
            )
        self._one_topic = len(reference) - len(found)
        return found

    def _learn(self, authors: Sequence[halves.Halves]) -> None:
        projection = NgramProjection.fit(authors, self._sketched)
        arrays = dict(projection.arrays)
        if self.encoder:
            encoded = choose_impostors(authors, MOST_ENCODED_AUTHORS)
            vectors = self.encoder.unit_vectors([half for both in encoded for half in both])
            arrays["encoder.mean"] = vectors.sum(axis=0) / (len(vectors) + 2 * UNSEEN_SETS)
            pairs = vectors.reshape(len(encoded), 2, -1).swapaxes(0, 1)
            arrays["encoder.whitening"] = within_whitening(pairs, ENCODER_RIDGE)
        self._projection, self._arrays = projection, arrays

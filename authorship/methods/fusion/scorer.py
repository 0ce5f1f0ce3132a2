"""The scorer that fuses n-grams, an encoder and optionally OSST."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import reduce
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from authorship import distributed
from authorship.documents import AttributionProblem, Pair, Texts
from authorship.errors import ConfigError, DataError, at_least
from authorship.methods import rerank
from authorship.methods.cohort import MIN_IMPOSTORS
from authorship.methods.fusion.parts import CHEAP, PARTS, Parts
from authorship.methods.fusion.rankings import labelled_rankings, reranking_weight
from authorship.methods.fusion.weights import EVIDENCE_FOR_UNTIED, Damping, fit_to_pairs, fit_to_rankings
from authorship.methods.hardware import EncoderPrecision
from authorship.methods.luar.scorer import LuarScorer
from authorship.methods.ngram import NgramScorer
from authorship.methods.osst.scorer import OsstScorer
from authorship.methods.saved import read_model, write_model
from authorship.methods.scorer import Labelled, LearningScorer, Report, blocks
from authorship.methods.views import VIEWS
from authorship.search import require_finite
from authorship.storage import atomic, fingerprint

Use = Literal["similarity", "attribution"]  # among candidates the n-grams are classifiers, on another scale

# The n-grams together count as much as the encoder, and so does OSST, whose scores are small.
DEFAULT_WEIGHTS = np.array([1 / 6, 1 / 6, 1 / 6, 1 / 2, 2.5])
CLASSIFIER_WEIGHTS = np.array([0.7 / 3, 0.7 / 3, 0.7 / 3, 0.3, 2.5])  # where the encoder is a classifier too
FORMAT_VERSION = 3  # version 1 has no damping, and versions 1 and 2 read no whole texts


class FusionScorer(LearningScorer):
    """A weighted sum of the scores of `ngram`'s views and of an encoder, which share one scale.

    Args:
        checkpoint: The encoder: a run folder, a `.ckpt`, an exported model or a Hub id.
        impostors: The most reference authors to normalize against.
        osst: Add OSST, with the `osst` options: to every pair, and to each query's shortlist.
        shortlist: How many of a query's best candidates OSST reranks.
        excerpts: Read up to this many excerpts a side, by the paper's protocol unless `whole_texts` is true.
        precision: The encoder's; by default what suits the hardware.
        trust_code: Allow the encoder to import the pooling class that it names.
        reranker: The OSST scorer to add, in place of the default one.
        whole_texts: As for `luar`. False gives the fusion of format version 2, which also normalizes the n-grams
            against the nearest impostors and fits a weight for each view.
    """

    name = "fusion"
    builds_on = LuarScorer.name
    case_options = LuarScorer.case_options

    def __init__(
        self,
        checkpoint: str,
        impostors: int = 500,
        osst: bool = False,
        shortlist: int = 4,
        excerpts: int | None = None,
        precision: EncoderPrecision = "auto",
        trust_code: bool = False,
        reranker: OsstScorer | None = None,
        whole_texts: bool | None = None,
    ) -> None:
        at_least(MIN_IMPOSTORS, "fusion.impostors", impostors)
        at_least(2, "fusion.shortlist", shortlist)
        at_least(1, "fusion.excerpts", excerpts)
        if reranker and reranker.shortlist:
            raise ConfigError("Fusion makes its own shortlist. Give --fusion.shortlist in place of --osst.shortlist.")
        self.impostors, self.shortlist = impostors, shortlist
        self.ngram = NgramScorer(impostors, normalization="nearest" if whole_texts is False else "auto")
        self.luar = LuarScorer(checkpoint, excerpts, precision, trust_code, whole_texts)
        self.osst = reranker or (OsstScorer() if osst else None)
        self.is_costly, self.gives_leads = bool(self.osst), self.luar.gives_leads
        self.weights: dict[Use, np.ndarray] = {}
        self._damping: Damping | None = None  # of similarities, where their weights come from pairs
        self._learned: frozenset[str] = frozenset()
        self._parts = Parts(self.ngram, self.luar, self.osst)

    @classmethod
    def parts(cls, options: Mapping[str, Any]) -> dict[str, str]:
        return {"reranker": OsstScorer.name} if options.get("osst") else {}

    def get_options(self) -> dict[str, Any]:
        return super().get_options() | self.luar.get_options() | {"osst": bool(self.osst)}

    def reads_whole_texts(self, task: str) -> bool:
        return self.luar.reads_whole_texts(task)

    def fit(self, reference: Sequence[Texts]) -> None:
        self._parts.fit(reference)

    def score_pairs(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> np.ndarray:
        return self._sum(self._parts.pairs(questioned, known), "similarity")

    def score_matrix(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> Iterator[np.ndarray]:
        parts = self._parts.matrix(questioned, known)
        return (self._ranking(block, known, next(parts), "similarity") for block in blocks(questioned))

    def score_candidates(self, questioned: Sequence[Texts], candidates: Sequence[Texts]) -> np.ndarray:
        parts = self._parts.candidates(questioned, candidates)
        use: Use = "attribution" if len(candidates) > 1 else "similarity"
        return self._ranking(questioned, candidates, parts, use)

    def learn(self, labelled: Sequence[Labelled]) -> None:
        use: Use = "attribution" if isinstance(labelled[0], AttributionProblem) else "similarity"
        default = self._default_weights(use)[: CHEAP + bool(self.osst)]
        tied = 0 if self.luar.whole_texts is False else len(VIEWS)  # so that few labels do not undo `ngram`
        damping = self._damping if use == "attribution" else None
        if pairs := [item for item in labelled if isinstance(item, Pair)]:
            questioned = [pair.questioned for pair in pairs]
            parts = self._parts.pairs(questioned, [pair.known for pair in pairs])
            damping = Damping.of(parts)
            damped = np.stack([damping(scores, part) for part, scores in enumerate(parts)])
            weights = fit_to_pairs(damped, np.array([pair.same for pair in pairs]), default, CHEAP, tied)
        else:
            problems = [item for item in labelled if not isinstance(item, Pair)]
            found = [one for item in problems for one in labelled_rankings(self._parts, item, default[:CHEAP])]
            if not found:
                raise DataError("No labelled text is by a candidate, so fusion has no weights. Raise --limit.")
            questioned = [ranking.questioned for ranking in found]
            evidence = np.inf if use == "attribution" else EVIDENCE_FOR_UNTIED  # classifiers are weighed in each case
            weights = fit_to_rankings([ranking.parts for ranking in found], default[:CHEAP], tied, evidence)
            if self.osst:
                weight = reranking_weight(self._parts, found, weights, self.shortlist, default[CHEAP])
                weights = np.append(weights, weight)
        self.weights, self._damping = self.weights | {use: weights}, damping
        self._learned |= set(map(_key, questioned))

    def has_learned(self, questioned: Texts) -> bool:
        return _key(questioned) in self._learned

    def report(self) -> Report:
        details, notes = self.osst.report() if self.osst else ({}, [])
        weights = {use: dict(zip(PARTS, values.tolist(), strict=False)) for use, values in self.weights.items()}
        if negative := [part for part, weight in weights.get("similarity", {}).items() if weight < 0]:
            notes.append(
                f"These weights are negative: {', '.join(negative)}. In the labelled pairs such likeness points to two "
                "authors, as where replies quote each other, so the weights suit only data that was made alike."
            )
        return {"weights": weights} | ({"osst": details} if details else {}), notes

    def save(self, folder: Path) -> None:
        options = {"impostors": self.impostors, "shortlist": self.shortlist}
        options |= {name: getattr(self.luar, name) for name in ("excerpts", "precision", "whole_texts")}
        with distributed.joined(distributed.World()):  # one rank saves, and may have to embed the impostors first
            config, arrays = self._parts.encoder.state()
        config |= {
            "options": options,
            "osst": bool(self.osst),
            "weights": {use: values.tolist() for use, values in self.weights.items()},
            "learned": sorted(self._learned),
        }
        arrays = {**arrays, **(asdict(self._damping) if self._damping else {})}
        with atomic(folder) as scratch:
            write_model(scratch, self.name, config, arrays, FORMAT_VERSION)
            self.ngram.save(scratch / "ngram")
            self.luar.save(scratch / "encoder")
            if self.osst:
                self.osst.save(scratch / "osst")

    @classmethod
    def load(cls, folder: Path, trust_code: bool = False) -> Self:
        with read_model(folder, cls.name, FORMAT_VERSION) as (config, arrays):
            reranker = OsstScorer.load(folder / "osst") if config["osst"] else None
            options = {"whole_texts": False} | config["options"] | {"trust_code": trust_code, "reranker": reranker}
            scorer = cls(str(folder / "encoder"), **options)
            scorer.ngram = scorer._parts.ngram = NgramScorer.load(folder / "ngram")
            scorer._parts.restore(config, arrays)
            size = CHEAP + bool(reranker)
            scorer.weights = {use: np.array(values, float).reshape(size) for use, values in config["weights"].items()}
            if "medians" in arrays:
                scorer._damping = Damping(arrays["medians"].reshape(size), arrays["widths"].reshape(size))
            scorer._learned = frozenset(config["learned"])
        return scorer

    def _default_weights(self, use: Use) -> np.ndarray:
        return CLASSIFIER_WEIGHTS if use == "attribution" and self.gives_leads else DEFAULT_WEIGHTS

    def _weighted(self, scores: np.ndarray, part: int, use: Use) -> np.ndarray:
        damped = self._damping(scores, part) if self._damping and use == "similarity" else scores
        return self.weights.get(use, self._default_weights(use))[part] * damped

    def _sum(self, parts: np.ndarray, use: Use) -> np.ndarray:
        return require_finite(reduce(np.add, (self._weighted(scores, n, use) for n, scores in enumerate(parts))))

    def _ranking(self, questioned: Sequence[Texts], known: Sequence[Texts], parts: np.ndarray, use: Use) -> np.ndarray:
        scores = self._sum(parts, use)
        if not self.osst:
            return scores
        columns = rerank.shortlists(scores, self.shortlist)
        gains = self._parts.gains(questioned, [[known[n] for n in row] for row in columns]).reshape(columns.shape)
        gains = self._weighted(gains, CHEAP, use)
        # Nothing is taken from a score, so the shortlist stays ahead of the rest.
        scores[np.arange(len(scores))[:, None], columns] += gains - gains.min(axis=1, keepdims=True)
        return scores


def _key(texts: Texts) -> str:
    return fingerprint([document.text for document in texts])

"""The OSST scorer, which compares sides by the windows of their texts."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple
from itertools import product
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from authorship.documents import Pair, Texts
from authorship.errors import ConfigError, at_least, one_of
from authorship.methods import rerank
from authorship.methods.factory import make_scorer, method_names, saved_method
from authorship.methods.llm.causal import CausalModel, ScoringDtype
from authorship.methods.llm.server_likelihood import ServerLikelihood
from authorship.methods.llm.settings import ScoringServer
from authorship.methods.llm.windows import Window, Windows
from authorship.methods.osst.gains import Anchors, Gains
from authorship.methods.osst.neutralizer import Neutralizer, NeutralizerSettings
from authorship.methods.osst.token_weights import KINDS, TokenWeights, fit_weights, fixed_weights
from authorship.methods.saved import HUGGING_FACE, read_model, write_model
from authorship.methods.scorer import Labelled, LearningScorer, Report, Scorer, VectorScorer, blocks
from authorship.progress import progress
from authorship.search import require_finite
from authorship.storage import atomic, fingerprint

Comparison = tuple[list[Window], list[Window]]  # questioned and known

FEWEST_FOR_OPEN_SETS = 4  # their rule sets the best candidate against the next three
LINKS_AT_ONCE = 100_000  # bounds the memory
SECTIONS = ("neutralizer", "server")  # the options that are dataclasses
FORMAT_VERSION = 3  # version 1 has no token weights, and version 2 no scoring server

log = logging.getLogger(__name__)


class OsstScorer(LearningScorer):
    """One-shot style transfer: how much a known text helps a language model to restore a questioned one's style.

    Args:
        model: The Hugging Face causal model that scores, by Hub id or folder. A base model suits best.
        neutralizer: The instruction model that writes the neutral versions.
        neutral: False is the NN ablation: one text simply follows the other.
        normalize: Subtract the target's score under the anchors. False gives the raw score.
        anchors: How many reference texts make the baseline (nOSST-RS). With 0 it is the zero-shot prompt (nOSST-ZS).
        anchor_encoder: A trained or Hugging Face encoder. Each target's anchors are then its nearest neighbors.
        anchor_seed: Seeds the choice of anchors.
        symmetric: Average both directions. By default for pairs, and not for attribution and retrieval.
        skip_first_token: Leave the target's first token out of the mean, as the authors' code does.
        max_tokens: The length of a window. A longer text is cut at a paragraph, else a sentence.
        windows: The most windows read of one text.
        max_texts: The most texts read of one side.
        join_lines: Drop lines without letters, and join the others.
        shortlist: In attribution and retrieval, score only this many of a cheap method's best candidates.
        shortlist_by: That cheap method: its name, or a saved model.
        dtype: Of the scoring model; by default bfloat16 where the hardware has it. `int8` is faster, and inexact.
        batch_tokens: The most tokens in one pass of the scoring model, with each row's copy of the example.
        token_weights: How much each token counts. `equal` is the paper's mean, and `punctuation` counts nothing else.
            `learned` fits a weight for each kind of token on labelled pairs, and is otherwise `punctuation`.
        mix_anchors: Average a token's probabilities under the anchors, and not their logarithms.
        server: A server that runs `model` and scores in its place. Only the tokenizer is then loaded here.
    """

    name = "osst"
    case_options: ClassVar = {"max_texts": 2}  # whole works are long
    is_costly = True

    def __init__(
        self,
        model: str = "HuggingFaceTB/SmolLM2-135M",
        neutralizer: NeutralizerSettings = NeutralizerSettings(),
        neutral: bool = True,
        normalize: bool = True,
        anchors: int = 2,
        anchor_encoder: str | None = None,
        anchor_seed: int = 0,
        symmetric: bool | None = None,
        skip_first_token: bool = False,
        max_tokens: int = 384,
        windows: int = 1,
        max_texts: int = 50,
        join_lines: bool = True,
        shortlist: int | None = None,
        shortlist_by: str = "ngram",
        dtype: ScoringDtype = "auto",
        batch_tokens: int = 1024,
        token_weights: TokenWeights = "equal",
        mix_anchors: bool = False,
        server: ScoringServer | None = None,
    ) -> None:
        self.options: dict[str, Any] = {name: value for name, value in locals().items() if name != "self"}
        lowest = {"anchors": 0, "anchor_seed": 0, "max_tokens": 4, "windows": 1, "max_texts": 1, "shortlist": 2}
        for name, least in (lowest | {"batch_tokens": 1}).items():
            at_least(least, f"osst.{name}", self.options[name])
        one_of(TokenWeights, "osst.token_weights", token_weights)
        if anchor_encoder and not (anchors and normalize):
            raise ConfigError("osst.anchor_encoder chooses anchors, and these settings use none. Leave it out.")
        self.normalize, self.symmetric, self.shortlist = normalize, symmetric, shortlist
        self.cheap = _cheap_method(shortlist_by) if shortlist else None
        scoring = CausalModel(model, dtype)
        self.windows = Windows(scoring.tokenizer, max_tokens, windows, max_texts, join_lines)
        self.anchors = Anchors(anchors if normalize else 0, _encoder(anchor_encoder) if anchor_encoder else None)
        self.neutralizer = Neutralizer(neutralizer) if neutral else None
        served = ServerLikelihood(scoring, server) if server else None
        self.gains = Gains(scoring, self.neutralizer, self.anchors, skip_first_token, batch_tokens, mix_anchors, served)
        self.token_weights = token_weights
        self.learned_weights: np.ndarray | None = None  # by kind of token, for pairs
        self._learned: frozenset[str] = frozenset()

    def get_options(self) -> dict[str, Any]:
        return self.options | {name: asdict(self.options[name]) for name in SECTIONS if self.options[name]}

    def fit(self, reference: Sequence[Texts]) -> None:
        if self.anchors.count:
            self.anchors.fit(reference, self.windows, self.options["anchor_seed"])
        if self.cheap and not self.cheap.is_fitted:
            self.cheap.fit(reference)

    def learns(self, task: str) -> bool:
        return self.token_weights == "learned" and task in ("verification", "style-change")

    def learn(self, labelled: Sequence[Labelled]) -> None:
        if self.token_weights != "learned" or not (pairs := [item for item in labelled if isinstance(item, Pair)]):
            return
        gains = self._pair_gains([pair.questioned for pair in pairs], [pair.known for pair in pairs])
        self.learned_weights = fit_weights(gains, np.array([pair.same for pair in pairs], bool))
        self._learned = frozenset(_key(pair.questioned) for pair in pairs)

    def has_learned(self, questioned: Texts) -> bool:
        return _key(questioned) in self._learned

    def score_pairs(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> np.ndarray:
        weights = fixed_weights(self.token_weights) if self.learned_weights is None else self.learned_weights
        return self._pair_gains(questioned, known) @ weights

    def _pair_gains(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> np.ndarray:
        """`[pairs, kinds of token]`."""
        if self.cheap:
            raise ConfigError("A pair has no candidates to shortlist. Leave out --osst.shortlist.")
        comparisons = list(zip(map(self.windows.of, questioned), map(self.windows.of, known), strict=True))
        grids = self._grids(comparisons, self.symmetric is not False, self.normalize)
        return np.reshape([grid.mean(axis=(0, 1)) for grid in grids], (-1, len(KINDS)))

    def score_matrix(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> Iterator[np.ndarray]:
        for block in blocks(questioned):
            cheap = np.concatenate(list(self.cheap.score_matrix(block, known))) if self.cheap else None
            yield self._rank(block, known, cheap, standardize=False)

    def score_candidates(self, questioned: Sequence[Texts], candidates: Sequence[Texts]) -> np.ndarray:
        """A questioned text's scores are standardized over the candidates' texts, and then averaged by candidate."""
        cheap = self.cheap.score_candidates(questioned, candidates) if self.cheap else None
        return self._rank(questioned, candidates, cheap, standardize=len(candidates) > 1)

    def _rank(
        self, questioned: Sequence[Texts], known: Sequence[Texts], cheap: np.ndarray | None, standardize: bool
    ) -> np.ndarray:
        columns = np.broadcast_to(np.arange(len(known)), (len(questioned), len(known)))
        if cheap is not None and self.shortlist:
            columns = rerank.shortlists(require_finite(cheap), self.shortlist)
        sides = {n: self.windows.of(known[n]) for n in np.unique(columns)}
        candidates = ([window for n in row for window in sides[n]] for row in columns)
        comparisons = list(zip(map(self.windows.of, questioned), candidates, strict=True))
        # Standardizing takes out whatever depends on the target alone, so one direction needs no baseline.
        normalize = self.normalize and (bool(self.symmetric) or not standardize)
        scores, weights = np.empty(columns.shape), fixed_weights(self.token_weights)
        for n, by_kind in enumerate(self._grids(comparisons, bool(self.symmetric), normalize)):
            grid = by_kind @ weights
            by_text = (_standardized(grid) if standardize else grid).mean(axis=0)
            ends = np.cumsum([len(sides[column]) for column in columns[n]])
            scores[n] = [part.mean() for part in np.split(by_text, ends[:-1])]
        return scores if cheap is None else rerank.reranked(cheap, columns, scores)

    def _grids(self, comparisons: Sequence[Comparison], symmetric: bool, normalize: bool) -> Iterator[np.ndarray]:
        """For each comparison, the scores `[questioned windows, known windows, kinds of token]`."""
        self._log_workload(comparisons, symmetric, normalize)
        sizes = np.cumsum([len(questioned) * len(known) for questioned, known in comparisons]) // LINKS_AT_ONCE
        parts = np.split(np.arange(len(comparisons)), np.flatnonzero(np.diff(sizes)) + 1)
        for part in progress(parts, "Comparing", unit=" parts", disable=len(parts) == 1):
            links = [link for n in part for link in product(*comparisons[n])]
            score = self.gains.of(dict.fromkeys(links + [link[::-1] for link in links if symmetric]), normalize)
            for questioned, known in (comparisons[n] for n in part):
                yield np.array(
                    [[(score[q, k] + score[k, q]) / 2 if symmetric else score[q, k] for k in known] for q in questioned]
                )

    def _log_workload(self, comparisons: Sequence[Comparison], symmetric: bool, normalize: bool) -> None:
        texts = {window for comparison in comparisons for side in comparison for window in side}
        targets = texts if symmetric else {window for questioned, _ in comparisons for window in questioned}
        prompts = (1 + symmetric) * sum(len(questioned) * len(known) for questioned, known in comparisons)
        prompts += normalize * len(targets) * max(1, self.anchors.count)
        log.info(
            f"OSST takes {len(comparisons):,} items: {len(texts):,} texts of {sum(w.tokens for w in texts):,} tokens"
            f"{' to rewrite' if self.neutralizer else ''}, and about {prompts:,} prompts to score, less what is cached."
        )

    def report(self) -> Report:
        reports = [self.windows.report(), *([self.neutralizer.report()] if self.neutralizer else [])]
        details = {key: value for found, _ in reports for key, value in found.items()}
        notes = [note for _, found in reports for note in found]
        if self.cheap:
            notes.append(f"OSST reranked the top {self.shortlist} of {self.cheap.name}; the rest keep that order.")
        if self.shortlist and self.shortlist < FEWEST_FOR_OPEN_SETS:
            notes.append(f"A shortlist under {FEWEST_FOR_OPEN_SETS} says little about whether the author is absent.")
        if self.learned_weights is not None:
            details["token_weights"] = dict(zip(KINDS, self.learned_weights.tolist(), strict=True))
            notes += _about_weights(details["token_weights"])
        elif self.token_weights == "learned":
            notes.append("OSST has learned from no labelled pairs, so it counts only punctuation.")
        targets = list(self.gains.has_punctuation.values())
        if self.token_weights != "equal" and self.learned_weights is None and (bare := targets.count(False)):
            details["texts_without_punctuation"] = bare
            notes.append(
                f"{bare:,} of the {len(targets):,} scored texts have no punctuation, so they gain 0 from every "
                "example and tell nothing. --osst.token_weights equal counts their words."
            )
        dtype = "the server's" if self.gains.server else self.gains.model.dtype
        return details | {"dtype": dtype, "by_position": self.gains.by_position()}, notes

    def save(self, folder: Path) -> None:
        """The anchors' text is stored. The language models and the anchors' encoder are only named."""
        config = {"options": self.get_options(), "pool": list(map(astuple, self.anchors.pool))}
        arrays = {} if self.learned_weights is None else {"token_weights": self.learned_weights}
        with atomic(folder) as scratch:
            write_model(scratch, self.name, config | {"learned": sorted(self._learned)}, arrays, FORMAT_VERSION)
            if self.cheap:
                self.cheap.save(scratch / "shortlist")

    @classmethod
    def load(cls, folder: Path) -> Self:
        with read_model(folder, cls.name, FORMAT_VERSION) as (config, arrays):
            options = config["options"] | {"shortlist_by": str(folder / "shortlist")}
            options["server"] = ScoringServer.from_saved(options["server"]) if options.get("server") else None
            scorer = cls(**options | {"neutralizer": NeutralizerSettings.from_saved(options["neutralizer"])})
            scorer.anchors.pool = [Window(*fields) for fields in config["pool"]]
            if "token_weights" in arrays:
                scorer.learned_weights = arrays["token_weights"].reshape(len(KINDS))
                scorer._learned = frozenset(config["learned"])
        return scorer


def _key(texts: Texts) -> str:
    return fingerprint([document.text for document in texts])


def _about_weights(weights: dict[str, float]) -> list[str]:
    listed = ", ".join(f"{kind} {weight:+.2f}" for kind, weight in weights.items())
    notes = [f"In a pair, the tokens' gains have these weights: {listed}."]
    if min(weights.values()) < 0:
        notes.append(
            "A negative weight takes likeness for a sign of two authors, as where replies quote each other, so the "
            "weights suit only data that was made alike."
        )
    return notes


def _standardized(grid: np.ndarray) -> np.ndarray:
    spread = grid.std(axis=1, keepdims=True)
    return (grid - grid.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)


def _cheap_method(name: str) -> Scorer:
    if name in ("luar", "fusion", OsstScorer.name):
        raise ConfigError(f"osst.shortlist_by cannot be {name}. Name a cheap method, or a trained encoder's folder.")
    if name in method_names():
        return make_scorer(name)
    return make_scorer(checkpoint=name, options={"whole_texts": False} if saved_method(name) == "luar" else None)


def _encoder(name: str) -> VectorScorer:
    encoder = make_scorer("embedding" if saved_method(name) == HUGGING_FACE else None, name)
    if not isinstance(encoder, VectorScorer):
        raise ConfigError(f"osst.anchor_encoder is a {encoder.name} model, which gives no vectors. Name an encoder.")
    return encoder

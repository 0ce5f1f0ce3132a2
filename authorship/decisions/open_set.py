"""From the candidates' scores to probabilities and a verdict, where the author may be none of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax

from authorship.decisions import pairs, verdicts
from authorship.documents import Texts
from authorship.methods.consistency import consistency

OUTSIDER = -1  # in place of a candidate's index
GENERIC_WORKS = 40  # what a generic calibration is worth, in tested works
# Enough lookalikes for the genres whose writers are most alike, since a case's few candidates cannot show the share.
GENERIC_LOOKALIKES = 0.15
# Standard deviations, before any trial, of the log slope, the level and the logit of the share of lookalikes.
NEAR_GENERIC, VAGUE = (0.25, 0.5, 0.01), (1.5, 3.0, 1.5)
SHORTEST_FITTED, LONG_ENOUGH = 50, 1000  # characters; the scores of longer questioned texts share one calibration
RUNNERS_UP = 3
MATCH_WEIGHT = 0.5  # of the log ratio against the leader's own works, since the lead holds part of the same evidence


@dataclass(frozen=True)
class Decision:
    """About one questioned text. Each array has a value for every candidate, and then one for an outsider."""

    verdict: verdicts.AttributionVerdict
    probabilities: np.ndarray
    log10_lrs: np.ndarray  # of each against all the others, weighted by their priors


@dataclass(frozen=True)
class OpenSetModel:
    """A multinomial logistic model with a class for an outsider.

    A candidate's log likelihood is `slope` times their lead, and an outsider's is `level`. The share `lookalikes` of
    outsiders score as a candidate would, so no lead, however large, rules an outsider out.
    """

    slope: float
    level: float
    positives: int  # tested works by a candidate
    negatives: int = 0  # tested works by an outsider
    threshold: float = 0  # where a benchmark allows no inconclusive answer, a higher probability names the best
    lookalikes: float = 0
    given_leads: bool = False  # the scores are leads already; otherwise their mean is subtracted

    @classmethod
    def generic(cls, coefficients: np.ndarray, features: np.ndarray) -> Self:
        """The model that shipped `coefficients` give for a case with these `case_features`."""
        log_slope, level = coefficients @ features
        return cls(float(np.exp(log_slope)), float(level), GENERIC_WORKS, 0, 0, GENERIC_LOOKALIKES, given_leads=True)

    @classmethod
    def fit(
        cls,
        scores: Sequence[np.ndarray],
        truths: np.ndarray,
        weights: np.ndarray,
        start: "OpenSetModel | None" = None,
        given_leads: bool = False,
    ) -> Self:
        """Fit the model to texts whose authors are known.

        Args:
            scores: The candidates' scores for each text. The number of candidates may differ.
            truths: The index of each text's author among its scores, or `OUTSIDER`.
            weights: How much each text counts. The pieces of one work should add up to 1.
            start: A model from which few texts move the result little.
            given_leads: Whether the method `gives_leads`.
        """
        leads, absent = padded([_leads(row, given_leads) for row in scores]), truths == OUTSIDER
        share = weights[absent].sum() / weights.sum()
        positives = round(weights[~absent].sum()) + (start.positives if start else 0)
        first = start or cls(1 / (np.nanstd(leads) + 1e-12), 1, 0, lookalikes=GENERIC_LOOKALIKES)
        center = np.array([np.log(first.slope), first.level, logit(first.lookalikes)])

        def loss(values: np.ndarray) -> float:
            found = posteriors(leads, np.exp(values[0]), values[1], expit(values[2]), share, positives)
            errors = -np.log(found[np.arange(len(truths)), truths])
            return weights @ errors + (((values - center) / (NEAR_GENERIC if start else VAGUE)) ** 2).sum() / 2

        log_slope, level, log_odds = minimize(loss, center, method="Nelder-Mead").x
        slope, negatives = float(np.exp(log_slope)), round(weights[absent].sum())
        return cls(slope, float(level), positives, negatives, 0, float(expit(log_odds)), given_leads)

    def tempered(self, factor: float) -> Self:
        """The model whose log likelihoods are this share of the present ones."""
        return replace(self, slope=factor * self.slope, level=factor * self.level)

    def decide(
        self, scores: np.ndarray, outsider_prior: float, protected: np.ndarray | None = None, match: float = 0
    ) -> Decision:
        """Decide one text.

        Args:
            scores: The candidates' scores.
            outsider_prior: The probability, before the evidence, that no candidate wrote the text.
            protected: A mask of the candidates with too little text to score. They are as good as unknown, so the
                evidence counts no more against them than against an outsider.
            match: What `match_with_leader` gives for the text.
        """
        priors = np.append(np.full(len(scores), (1 - outsider_prior) / len(scores)), outsider_prior)
        leads = _leads(scores, self.given_leads)[None]

        def given(prior: float) -> np.ndarray:
            return posteriors(leads, self.slope, self.level, self.lookalikes, prior, self.positives, match)[0]

        found = given(outsider_prior)
        if protected is not None and protected.any():
            unknown = outsider_prior + priors[:-1][protected].sum()
            floors = priors * min(given(unknown)[OUTSIDER] / unknown, 1)
            raised = np.append(protected, False) & (found < floors)
            found = np.where(raised, floors, found * (1 - floors[raised].sum()) / found[~raised].sum())
        with np.errstate(divide="ignore", invalid="ignore"):  # the outsider's prior may be 0
            log10_lrs = (logit(found) - logit(priors)) / np.log(10)
        best = scores.argmax()
        return Decision(verdicts.attribution(found[best], log10_lrs[best], found[-1]), found, log10_lrs)


UNINFORMATIVE = OpenSetModel(slope=0, level=0, positives=0)  # gives the priors back


def match_with_leader(questioned: Texts, leader: Texts) -> float:
    """Whether a text is as like the leading candidate's works as these are like each other, as a log10 ratio.

    A lead only shows that the other candidates fit worse, which holds for many an outsider's text too.
    """
    return float(pairs.bounded(np.array(pairs.consistency_score(consistency(questioned, leader)))))


def case_features(characters: int, works: Sequence[int]) -> np.ndarray:
    """What the generic model depends on: the questioned text's length, and the number of each candidate's works.

    Each levels off as the case grows, so none leads far beyond what was fitted on.
    """
    shortness = np.log(np.clip(characters, SHORTEST_FITTED, LONG_ENOUGH) / LONG_ENOUGH)
    return np.array([1, shortness, np.log1p(-1 / len(works)), np.median(works) == 1])


def padded(rows: Sequence[np.ndarray]) -> np.ndarray:
    """`[texts, candidates]`, with NaN where a text has fewer candidates than another."""
    table = np.full((len(rows), max(map(len, rows))), np.nan)
    for row, own in zip(table, rows, strict=True):
        row[: len(own)] = own
    return table


def posteriors(
    leads: np.ndarray,
    slope: np.ndarray | float,
    level: np.ndarray | float,
    lookalikes: float,
    outsider_prior: float,
    works: int,
    match: float = 0,
) -> np.ndarray:
    """`[texts, candidates and an outsider]`, from `padded` leads. `slope` and `level` may differ by text."""
    present = ~np.isnan(leads)
    counts, logits = present.sum(axis=1), np.where(present, (leads.T * slope).T, -np.inf)
    priors = np.column_stack([(1 - outsider_prior) * present / counts[:, None], np.full(len(leads), outsider_prior)])
    with np.errstate(divide="ignore"):
        top = logits.max(axis=1)  # SciPy's logsumexp would take over half of a fit's time
        like_a_candidate = top + np.log(lookalikes / counts * np.exp(logits - top[:, None]).sum(axis=1))
        outsider = np.logaddexp(np.log1p(-lookalikes) + level, like_a_candidate) - MATCH_WEIGHT * np.log(10) * match
        found = softmax(np.column_stack([logits, outsider]) + np.log(priors), axis=1)
    # n tested works cannot show that errors are rarer than one in n + 1.
    return (works * found + priors) / (works + 1)


def confidence(scores: np.ndarray) -> float:
    """The best score's lead over the mean of the next three, or a single candidate's own score.

    A stored calibration of format version 1 decides an open set by a threshold on this value.
    """
    ranked = np.sort(scores)
    return float(ranked[-1] - ranked[-1 - RUNNERS_UP : -1].mean() if len(scores) > 1 else ranked[0])


def _leads(scores: np.ndarray, given: bool) -> np.ndarray:
    """The scores less their mean. A single candidate has no rival, and keeps their own score."""
    return scores if given or len(scores) == 1 else scores - scores.mean()

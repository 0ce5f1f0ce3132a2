"""Likelihood ratios, probabilities and rates in plain words.

Ratios and probabilities are rounded down, so that no figure appears to reach a threshold that it missed.
"""

import math
from collections.abc import Sequence
from decimal import ROUND_DOWN, Context
from functools import lru_cache

from scipy.stats import binomtest

from authorship.casework.results.findings import Finding
from authorship.decisions.verdicts import WEAKEST_SUPPORT
from authorship.reports.casework import cautions

DEGREES = ((10, "weak"), (100, "moderate"), (1000, "moderately strong"), (math.inf, "strong"))  # below each ratio
WEAKEST_RATIO = round(10**WEAKEST_SUPPORT)
SCALE = "on a scale of weak, moderate, moderately strong and strong"
SLACK = 1e-9  # so that 0.29, which a float holds as 0.2899..., is not rounded down to 28%


def ratio(log10_lr: float) -> float:
    """In favor of whichever side it supports, to two digits."""
    return float(Context(2, ROUND_DOWN).create_decimal(10 ** abs(float(log10_lr)) + SLACK))


def times(log10_lr: float) -> str:
    found = ratio(log10_lr)
    return f"{found:g} times" if found < 10 else f"{found:,.0f} times"


def degree(log10_lr: float) -> str:
    return next(word for limit, word in DEGREES if ratio(log10_lr) < limit)


def support(log10_lr: float, proposition: str, alternative: str) -> str:
    if log10_lr < 0:
        return support(-log10_lr, alternative, proposition)
    if log10_lr < WEAKEST_SUPPORT:
        return (
            f"This style of writing is about as likely if {proposition} as it is if {alternative}. To count as "
            f"support, it would have to be {WEAKEST_RATIO} times more likely one way than the other."
        )
    return (
        f"This style of writing is about {times(log10_lr)} more likely if {proposition} than if {alternative} (the "
        f"likelihood ratio). That is {degree(log10_lr)} support, {SCALE}."
    )


def brief_support(log10_lr: float) -> str:
    """For a table's cell."""
    if abs(log10_lr) < WEAKEST_SUPPORT:
        return "none"
    return f"{degree(log10_lr)} ({times(log10_lr)})" if log10_lr > 0 else f"against ({times(log10_lr)})"


def percent(probability: float) -> str:
    whole = math.floor(100 * probability + SLACK)
    return "under 1%" if whole < 1 else f"{min(whole, 99)}%"


def assumed(prior: float) -> str:
    """A prior is the user's own figure, so it keeps its digits."""
    return f"{100 * prior:.{2 if prior < 0.01 else 3 if prior < 0.999 else 6}g}%"


@lru_cache  # the answers about many texts cite the same few tests
def wilson(share: float, count: int) -> tuple[float, float]:
    """The 95% interval of a share of `count` independent items. The share is rounded to a whole number of them."""
    return binomtest(round(share * count), count).proportion_ci(method="wilson")


def rate(share: float, count: int) -> str:
    return rate_within(share, wilson(share, count))


def rate_within(share: float, interval: tuple[float, float]) -> str:
    return f"{share:.0%} (plausibly {min(interval[0], share):.0%} to {max(interval[1], share):.0%})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def series(parts: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}" if len(parts) > 1 else parts[0]


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def warning(finding: Finding) -> str:
    """The warning about a finding that all questions share, and what to do about it."""
    return str(cautions.caution(finding))

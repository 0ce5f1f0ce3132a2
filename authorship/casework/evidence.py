"""What the reports of `attribute` and `verify` need beyond the answer: windows of a text, and weights of its words."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from authorship.casework.scoring import Method
from authorship.casework.works import Work, documents
from authorship.methods.ngram import NgramScorer
from authorship.methods.symbols import TOKEN

SHORTEST_WINDOW, MOST_WINDOWS = 400, 24
SHOWN_CHARACTERS = 12_000


def windows(text: str) -> dict[float, str]:
    """Half-overlapping windows, by the place of their middle."""
    size = max(SHORTEST_WINDOW, 2 * len(text) // (MOST_WINDOWS + 1))
    starts = np.linspace(0, max(len(text) - size, 0), max(2 * len(text) // size - 1, 1)).astype(int)
    return {start + size / 2: text[start : start + size] for start in starts}


def ngram_weights(questions: Sequence[tuple[str, int, int]], groups: Sequence[Sequence[Work]]) -> list[np.ndarray]:
    """Each question is a text and two of the groups. Its characters are weighed for the first against the second."""
    scorer = Method.ngram().scorer
    assert isinstance(scorer, NgramScorer)
    openings = [(text[:SHOWN_CHARACTERS], first, second) for text, first, second in questions]
    return list(scorer.explain(openings, list(map(documents, groups))))


def shared_pairs(text: str, known: str) -> np.ndarray:
    """For a text with no rival to weigh against: each pair of tokens counts by how often the known text has it."""
    opening = text[:SHOWN_CHARACTERS]
    counts, weights = Counter(pairwise(TOKEN.findall(known))), np.zeros(len(opening))
    for first, second in pairwise(TOKEN.finditer(opening)):
        weights[[first.start(), second.start()]] += np.log1p(counts[first[0], second[0]])
    return weights

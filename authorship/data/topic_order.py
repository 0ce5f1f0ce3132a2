"""Orders for training in which topic is a poor guide: an author's episodes differ in it, and their rivals share it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from authorship.data.corpus import Corpus
from authorship.data.splits import AuthorRows


@dataclass(frozen=True)
class TopicOrder:
    topics: np.ndarray  # a number for each row of the corpus
    authors: AuthorRows

    @classmethod
    def of(cls, corpus: Corpus, authors: AuthorRows) -> Self | None:
        """None where the authors' documents do not differ in topic."""
        topics = corpus.topic_numbers
        return cls(topics, authors) if np.ptp(topics[authors.rows]) else None

    def documents(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One author's rows, topic after topic. Within a topic they keep their order."""
        return rows[_shuffled_runs(self.topics[rows], rng)]

    def authors_in_groups(self, order: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
        """The same authors in shuffled groups, each author's by the topic of one random document of theirs."""
        drawn = self.authors.rows[rng.integers(self.authors.bounds[order], self.authors.bounds[order + 1])]
        lined_up = order[_shuffled_runs(self.topics[drawn], rng)]
        groups, rest = np.split(lined_up, [len(order) // size * size])
        return np.append(rng.permutation(groups.reshape(-1, size)), rest)


def _shuffled_runs(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The order that brings equal values together, with the runs in a random order."""
    distinct, kinds = np.unique(values, return_inverse=True)
    return np.argsort(rng.permutation(len(distinct))[kinds], kind="stable")

"""LambdaG (Nini et al., "Grammar as a behavioral biometric"): a likelihood ratio of grammar models.

The paper masks content words with a part-of-speech tagger and an English word list. Here the words that stay are the
most widespread ones of the reference authors, so any language serves.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from authorship.data.passages import by_sentences
from authorship.documents import Texts
from authorship.errors import ConfigError, DataError, ModelError, at_least
from authorship.methods.cohort import Cohort, choose_impostors, count_available
from authorship.methods.kneser_ney import END, KneserNey, Ngrams
from authorship.methods.saved import read_model, write_model
from authorship.methods.scorer import Report, Scorer, blocks
from authorship.methods.symbols import TOKEN, WORD
from authorship.progress import progress

MOST_REFERENCE_AUTHORS, MOST_SENTENCES = 500, 1000  # the latter of one reference author
AUTHOR_FOLDS = 4
OTHER_WORD, CAPITALIZED, NUMBER, OTHER_SIGN, FIRST_KEPT = range(END + 1, END + 6)

Sentences = list[np.ndarray]


@dataclass(frozen=True)
class _Reference:
    cohort: Cohort
    vocabulary: dict[str, int]
    sentences: Sentences
    authors: np.ndarray  # of each sentence


class LambdaGScorer(Scorer):
    """How much likelier the questioned sentences are under the known author's grammar than under the reference's.

    A grammar is a Kneser-Ney model of sentences whose rarer words are masked. The score is the log10 ratio, summed
    over the questioned tokens and averaged over reference grammars of as many sentences as the known side has. It is
    not a calibrated likelihood ratio; `verify` and `evaluate.py` make it one.

    Args:
        order: The length of the longest n-grams.
        discount: The Kneser-Ney discount, between 0 and 1.
        repetitions: The number of reference grammars.
        words: How many of the reference's most widespread words and signs are left unmasked.
        seed: The seed with which reference sentences are drawn.

    Example:
        >>> scorer = LambdaGScorer()
        >>> scorer.fit(["It is so. It is not.", "So it is. Not so.", "Is it not? Is it so?"])
        >>> scorer.score_pairs(["Not it, not it."], ["Not it, not so."]).shape
        (1,)
    """

    name = "lambdag"

    def __init__(
        self, order: int = 10, discount: float = 0.75, repetitions: int = 30, words: int = 300, seed: int = 0
    ) -> None:
        at_least(1, "lambdag.order", order)
        at_least(1, "lambdag.repetitions", repetitions)
        at_least(1, "lambdag.words", words)
        at_least(0, "lambdag.seed", seed)
        if not 0 < discount < 1:
            raise ConfigError(f"lambdag.discount is {discount}. Give a number between 0 and 1.")
        self.order = order
        self.discount = discount
        self.repetitions = repetitions
        self.words = words
        self.seed = seed
        self._reference: _Reference | None = None
        self._cut = 0

    def fit(self, reference: Sequence[Texts]) -> None:
        if len(reference) < 2:
            raise DataError(f"lambdag needs 2 or more reference authors and has {len(reference)}. Add more.")
        chosen = choose_impostors(reference, MOST_REFERENCE_AUTHORS)
        split = [_spread(_split(texts), MOST_SENTENCES) for texts in chosen]
        vocabulary = _vocabulary(_most_widespread(split, self.words))
        sentences = [_masked(sentence, vocabulary) for own in split for sentence in own]
        authors = np.repeat(np.arange(len(split)), list(map(len, split)))
        self._reference = _Reference(Cohort.of(chosen), vocabulary, sentences, authors)

    def score_pairs(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> np.ndarray:
        scores: list[float] = []
        for left, right in progress(list(zip(blocks(questioned), blocks(known), strict=True)), "Scoring pairs"):
            asked, own = list(map(self._sentences, left)), list(map(self._known_sentences, right))
            likelihoods = [self._log_likelihoods([one], [model]).item() for one, model in zip(asked, own, strict=True)]
            scores.extend(likelihoods - self._under_reference(left, asked, np.array([[len(one)] for one in own]))[:, 0])
        return np.array(scores)

    def score_matrix(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> Iterator[np.ndarray]:
        own = list(map(self._known_sentences, known))
        for block in blocks(questioned):
            asked, sizes = list(map(self._sentences, block)), np.tile(list(map(len, own)), (len(block), 1))
            likelihoods = self._log_likelihoods(asked, progress(own, "Fitting grammars"))
            yield likelihoods - self._under_reference(block, asked, sizes)

    def report(self) -> Report:
        note = "lambdag used a sample of the known sentences, since the reference has too few to match them all."
        return ({"known_sides_sampled": self._cut}, [note]) if self._cut else ({}, [])

    def save(self, folder: Path) -> None:
        found = self._fitted
        config = {"options": self.get_options(), "cohort": found.cohort.to_json(), "vocabulary": list(found.vocabulary)}
        write_model(folder, self.name, config, {"tokens": np.concatenate(found.sentences), "authors": found.authors})

    @classmethod
    def load(cls, folder: Path) -> Self:
        with read_model(folder, cls.name) as (config, arrays):
            scorer, cohort, tokens = cls(**config["options"]), Cohort.from_json(config["cohort"]), arrays["tokens"]
            sentences = np.split(tokens, np.flatnonzero(tokens == END)[:-1] + 1)
            authors = arrays["authors"].reshape(len(sentences))
            scorer._reference = _Reference(cohort, _vocabulary(config["vocabulary"]), sentences, authors)
        return scorer

    @property
    def _fitted(self) -> _Reference:
        if self._reference is None:
            raise ModelError("lambdag has no reference yet. Call fit with reference authors, or load a saved model.")
        return self._reference

    def _sentences(self, texts: Texts) -> Sentences:
        return [_masked(sentence, self._fitted.vocabulary) for sentence in _split(texts)]

    def _known_sentences(self, texts: Texts) -> Sentences:
        """A grammar of more sentences predicts any text better, so the reference must be able to match its size."""
        sentences, most = self._sentences(texts), len(self._fitted.sentences) // 2
        self._cut += len(sentences) > most
        return _spread(sentences, most)

    def _log_likelihoods(self, asked: Sequence[Sentences], grammars: Iterable[Sentences]) -> np.ndarray:
        """`[asked, grammars]`, in log10."""
        ngrams = Ngrams([sentence for sentences in asked for sentence in sentences], self.order)
        sides = np.repeat(np.arange(len(asked)), [sum(map(len, sentences)) for sentences in asked])
        size = FIRST_KEPT + len(self._fitted.vocabulary)
        models = (KneserNey(Ngrams(sentences, self.order), self.discount, size) for sentences in grammars)
        return np.transpose([np.bincount(sides, np.log10(model.probabilities(ngrams))) for model in models])

    def _under_reference(self, sides: Sequence[Texts], asked: Sequence[Sentences], sizes: np.ndarray) -> np.ndarray:
        """Each side's mean log likelihood under reference grammars with its row of `sizes` as numbers of sentences.

        Grammars are fitted at powers of two, and other sizes are interpolated, so that many pairs share them.
        """
        found = np.zeros(sizes.shape)
        choices, chosen = np.unique(self._reference_authors(sides), axis=0, return_inverse=True)
        for step in range(int(np.ceil(np.log2(sizes.max()))) + 1):
            shares = np.maximum(1 - np.abs(np.log2(sizes) - step), 0)
            for choice, authors in enumerate(choices):
                if len(rows := np.flatnonzero((chosen == choice) & shares.any(axis=1))):
                    likelihoods = self._log_likelihoods(
                        [asked[n] for n in rows.tolist()], self._draws(authors, 2**step)
                    )
                    found[rows] += shares[rows] * likelihoods.mean(axis=1, keepdims=True)
        return found

    def _reference_authors(self, sides: Sequence[Texts]) -> np.ndarray:
        """`[sides, authors]`. An author who holds a side's text is left out with a fold, so that sides share draws."""
        cohort = self._fitted.cohort
        eligible, folds = cohort.eligible(sides), np.arange(len(cohort)) % AUTHOR_FOLDS
        count_available(eligible)
        fewer = eligible & ~np.array([np.isin(folds, folds[sharing]) for sharing in cohort.sharing(sides)])
        return np.where(2 * fewer.sum(axis=1, keepdims=True) >= eligible.sum(axis=1, keepdims=True), fewer, eligible)

    def _draws(self, authors: np.ndarray, size: int) -> Iterator[Sentences]:
        available, rng = np.flatnonzero(authors[self._fitted.authors]), np.random.default_rng([self.seed, size])
        for _ in range(self.repetitions):
            yield [self._fitted.sentences[n] for n in rng.choice(available, min(size, len(available)), replace=False)]


def _split(texts: Texts) -> list[list[str]]:
    """The tokens of each sentence. A side without any has one empty sentence."""
    sentences = (sentence for document in texts for sentence in by_sentences(document.text, 1))
    return [TOKEN.findall(sentence.replace("\n", " ")) for sentence in sentences] or [[]]


def _spread(sentences: list, most: int) -> list:
    return [sentences[n] for n in np.linspace(0, len(sentences) - 1, min(most, len(sentences))).round().astype(int)]


def _most_widespread(authors: Sequence[list[list[str]]], count: int) -> list[str]:
    """By the number of authors who use a token, which one author's subject cannot raise, and then by its uses."""
    users: Counter[str] = Counter()
    uses: Counter[str] = Counter()
    for sentences in authors:
        own = Counter(token.lower() for sentence in sentences for token in sentence if not token[0].isdigit())
        users.update(own.keys())
        uses.update(own)
    return sorted(users, key=lambda token: (-users[token], -uses[token], token))[:count]


def _vocabulary(tokens: Sequence[str]) -> dict[str, int]:
    return {token: n for n, token in enumerate(tokens, FIRST_KEPT)}


def _masked(sentence: Sequence[str], vocabulary: dict[str, int]) -> np.ndarray:
    return np.array([*(vocabulary.get(token.lower()) or _kind(token) for token in sentence), END], np.int32)


def _kind(token: str) -> int:
    if token[0].isdigit():
        return NUMBER
    if token[0].isupper():
        return CAPITALIZED
    return OTHER_WORD if WORD.match(token) else OTHER_SIGN

"""Texts without their topic: only the commonest words stay, with the punctuation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from authorship.casework.typography import unified
from authorship.casework.works import Work
from authorship.methods.symbols import WORD

MOST_KEPT, FEWEST_USES = 150, 3
KEPT_SHARE = 0.5  # of running text; function words make up about that much in most languages
COUNTED_CHARACTERS = 100_000  # of one source


class Mask:
    """The words to keep come from the case, so it serves any language.

    They are ranked by the lower median of their share in each source, which one source's subject cannot raise.
    """

    def __init__(self, sources: Sequence[Sequence[Work]]) -> None:
        spellings = [Counter(WORD.findall(_sample(works))) for works in sources]
        counts = list(map(_without_case, spellings))
        written, everyone = _total(spellings), _total(counts)
        common = [word for word, count in everyone.most_common(4 * MOST_KEPT) if count >= FEWEST_USES]
        common = [word for word in common if not _is_name(word, written, everyone)]
        shares = np.array([np.array([found[word] for word in common]) / max(found.total(), 1) for found in counts])
        medians = np.quantile(shares, 0.5, axis=0, method="lower")
        ranked = np.argsort(-medians, kind="stable")[:MOST_KEPT]
        self.kept = [common[n] for n in ranked[(medians[ranked].cumsum() <= KEPT_SHARE) & (medians[ranked] > 0)]]
        self._kept = set(self.kept)

    def __call__(self, works: Sequence[Work]) -> list[Work]:
        return [replace(work, text=self.text(work.text)) for work in works]

    def text(self, text: str) -> str:
        return WORD.sub(lambda word: self._masked(word[0]), unified(text))

    def _masked(self, word: str) -> str:
        """Length and a first capital stay, since they are style."""
        if word.lower() in self._kept:
            return word
        return "0" if word[0].isdigit() else ("X" if word[0].isupper() else "x") + "x" * (len(word) - 1)


def _sample(works: Sequence[Work]) -> str:
    return " ".join(work.text[: max(COUNTED_CHARACTERS // len(works), 200)] for work in works)


def _without_case(spellings: Counter[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word, count in spellings.items():
        counts[word.lower()] += count
    return counts


def _total(counts: Sequence[Counter[str]]) -> Counter[str]:
    """`sum` would copy the total for each source."""
    total: Counter[str] = Counter()
    for found in counts:
        total.update(found)
    return total


def _is_name(word: str, written: Counter[str], everyone: Counter[str]) -> bool:
    return word[0].isdigit() or (len(word) > 1 and written[word] < everyone[word] / 10)

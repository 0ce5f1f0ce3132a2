"""Reasons to doubt an answer that no score shows."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from authorship.casework import typography
from authorship.casework.overlap import Shingles
from authorship.casework.recurring import RecurringLines
from authorship.casework.results import findings
from authorship.casework.results.findings import Finding
from authorship.casework.works import Work
from authorship.methods.scorer import Scorer

FEW_QUESTIONED_WORDS, FEW_KNOWN_WORDS, FEWEST_WORDS = 200, 1000, 10
UNEQUAL = 3
SAMPLE = 20_000  # characters of a source that show its language and typography
SURE_OF_LANGUAGE, SHORTEST_FOR_LANGUAGE = 0.9, 60


class Checks:
    """Checks of the known texts, given by author, and of questioned texts against them."""

    def __init__(self, known: Mapping[str, Sequence[Work]]) -> None:
        self._words = {author: sum(work.words for work in works) for author, works in known.items()}
        self._habits = {
            habit: {author: habit(sample(works)) for author, works in known.items()}
            for habit in (language, typography.quote_style, typography.line_style)
        }
        everything = [work for works in known.values() for work in works]
        self._shingles, self._lines = Shingles(everything), RecurringLines(everything)

    def of_known(self) -> list[Finding]:
        words = self._words
        few = {author: count for author, count in words.items() if count < FEW_KNOWN_WORDS}
        found: list[Finding] = [findings.LittleKnownText(few, FEW_KNOWN_WORDS)] if few else []
        least, most = min(words, key=words.__getitem__), max(words, key=words.__getitem__)
        if words[most] > UNEQUAL * words[least]:
            found.append(findings.UnequalAmounts((most, words[most]), (least, words[least])))
        return found + self._lines.among_known()

    def of_questioned(self, works: Sequence[Work]) -> list[Finding]:
        words = sum(work.words for work in works)
        found: list[Finding] = [findings.ShortText(words, words < FEWEST_WORDS)] if words < FEW_QUESTIONED_WORDS else []
        if len(languages := self._sources_by(language, works)) > 1:
            found.append(findings.MixedLanguages(languages))
        for work in works:
            found += self._lines.shared_with_one(work)
            count, holders = self._shingles.shared_with(work)
            if count:
                names, longest = [one.name for one in holders], self._shingles.longest_passage(work)
                found.append(findings.SharedPassages(work.name, count, work.words, names, longest))
        styles = [self._sources_by(habit, works) for habit in (typography.quote_style, typography.line_style)]
        return found + [findings.MixedTypography(sources) for sources in styles if len(sources) > 1]

    def covers(self, works: Sequence[Work]) -> bool:
        """Whether a calibration holds for these questioned works. If it does not, there is no verdict."""
        words = min(sum(work.words for work in works), max(self._words.values()))
        return words >= FEWEST_WORDS and len(self._sources_by(language, works)) < 2

    def _sources_by(self, habit: Callable[..., str | None], works: Sequence[Work]) -> dict[str, list[str | None]]:
        """The authors who show each value of a habit. None stands for the questioned works."""
        sources: dict[str, list[str | None]] = {}
        for author, value in [(None, habit(sample(works))), *self._habits[habit].items()]:
            if value:
                sources.setdefault(value, []).append(author)
        return sources


def method_notes(scorer: Scorer) -> list[Finding]:
    return [findings.MethodNote(note) for note in scorer.report()[1]]


def sample(works: Sequence[Work]) -> str:
    each = max(SAMPLE // len(works), 500)
    return "\n\n".join(work.text[:each] for work in works[: SAMPLE // 100])


@lru_cache(1)  # a questioned text's is asked for twice in a row
def language(text: str) -> str | None:
    """The ISO code, where it is clear."""
    if len(text) < SHORTEST_FOR_LANGUAGE:
        return None
    code, probability = _identifier().classify(text[:4000].lower())
    return code if probability >= SURE_OF_LANGUAGE else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # late, since it loads a model

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

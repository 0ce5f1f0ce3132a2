"""The concordance: a word, a phrase, a run of characters or a shape, with what stands around it."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import regex

from authorship.casework.case import DEFAULT_SETTINGS, CaseSettings
from authorship.casework.exploration import texts as corpus
from authorship.casework.exploration.results import Concordance, Line, QueryKind, Usage
from authorship.casework.works import Work
from authorship.errors import ConfigError, at_least, one_of
from authorship.methods.symbols import SHAPES, TOKEN, UNSPACED, shape
from authorship.reports.exploration import wording

CONTEXT = 40  # characters on each side
LINES, LONGEST_QUERY = 50, 200
VISIBLE_SPACES = str.maketrans("␣↵", " \n")
SPACED = rf"[\w--[{UNSPACED}]]"  # a character that continues a word
IS_SPACED = regex.compile(SPACED, regex.V1).match


def concordance(
    texts: corpus.Corpus,
    query: str,
    *,
    kind: QueryKind = "words",
    lines: int = LINES,
    settings: CaseSettings = DEFAULT_SETTINGS,
) -> Concordance:
    """Find a word or another feature, count it for each author and text, and show it in context.

    Args:
        texts: As for `explore`. One text will do.
        query: What to find. `␣` may stand for a space and `↵` for a line break.
        kind: `words` finds whole words and punctuation marks in any case, also across a line break. `exact` finds them
            as the n-gram method counts them, in the same case and on one line. `characters` finds the query inside
            words too. `shape` finds whatever has its pattern of capitals, small letters, digits and marks.
        lines: The most matches to give in context. All of them are counted.
        settings: How the texts are read.

    Returns:
        A `Concordance`, with the counts and the lines.

    Raises:
        AuthorshipError: If no text can be read, or the query is empty or has over 200 characters.

    Example:
        >>> concordance(["Mr. Holt met Dr. Vane."], "Aa. Aa", kind="shape").count
        2
    """
    at_least(0, "--lines", lines)
    pattern(query, kind)  # a bad query is refused before the texts are read
    reader = settings.reader()
    works = corpus.read(texts, reader)
    finder = Finder(works, corpus.labels(works), [work.words for work in works])
    return replace(finder.find(query, kind, lines), warnings=reader.warnings)


def pattern(query: str, kind: QueryKind) -> regex.Pattern:
    """It holds no choice that can be tried twice, so a search takes time in proportion to the text."""
    one_of(QueryKind, "--kind", kind)
    query = unicodedata.normalize("NFC", query).translate(VISIBLE_SPACES)
    if len(query) > LONGEST_QUERY:
        raise ConfigError(f"The query has {len(query):,} characters. Give at most {LONGEST_QUERY}.")
    if kind == "characters":
        found = regex.escape(query)
    elif kind == "shape":
        small = SHAPES["a"].pattern.removesuffix("+")
        classes = {"a": f"(?<!{small}){small}++", "A": SHAPES["A"].pattern, "0": SHAPES["0"].pattern}
        found = "".join(classes.get(symbol) or regex.escape(symbol) for symbol in shape(query))
    else:
        found = _tokens(TOKEN.findall(query.lower() if kind == "words" else query), loosely=kind == "words")
    if not found:
        raise ConfigError("The query is empty. Give a word or, to find spaces, use --kind characters.")
    return regex.compile(found, regex.V1)


def _tokens(tokens: Sequence[str], loosely: bool) -> str:
    parts = []
    for before, token in pairwise(["", *tokens]):
        if before:
            parts.append(r"\s*+" if loosely and token != "\n" else r"[^\S\n]*+")
        parts.append("['’]" if loosely and len(tokens) > 1 and token in "'’" else regex.escape(token))
        if IS_SPACED(token):  # the word comes first, since a literal is searched for much faster than a boundary
            parts.append(f"(?<!{SPACED}.{{{len(token)}}})(?!{SPACED})")
    return "".join(parts)


class Finder:
    """Searches the same texts for one query after another."""

    def __init__(self, works: Sequence[Work], labels: Sequence[str], words: Sequence[int]) -> None:
        self._works, self._labels, self._words = works, labels, words

    @cached_property
    def _lowered(self) -> list[str]:
        return [work.text.lower() for work in self._works]

    def find(self, query: str, kind: QueryKind, lines: int = LINES) -> Concordance:
        sought = pattern(query, kind)
        searched = self._lowered if kind == "words" else [work.text for work in self._works]
        counts = np.array([len(sought.findall(text, overlapped=True)) for text in searched])
        total, ends = int(counts.sum()), counts.cumsum()
        shown = min(lines, total)
        chosen = (2 * np.arange(shown) + 1) * total // max(2 * shown, 1)  # the middles of equal parts
        owners, found = np.searchsorted(ends, chosen, "right"), []
        for n in np.unique(owners):
            wanted = set((chosen[owners == n] - ends[n] + counts[n]).tolist())
            matches = zip(range(max(wanted) + 1), sought.finditer(searched[n], overlapped=True), strict=False)
            found += self._lines(n, [match.span() for number, match in matches if number in wanted], searched[n])
        by_author, by_text = (
            self._usage([work.author for work in self._works], counts),
            self._usage(self._labels, counts),
        )
        statement = wording.occurrences(query, total, len(by_text), len(self._works), shown)
        return Concordance(query, kind, total, by_author, by_text, found, statement, [])

    def _lines(self, n: int, spans: list[tuple[int, int]], searched: str) -> list[Line]:
        text, author = self._works[n].text, self._works[n].author
        if len(searched) != len(text):  # İ is two characters in lower case
            spans = np.searchsorted(np.cumsum([len(one.lower()) for one in text]), spans, "right").tolist()
        return [
            Line(self._labels[n], author, a, text[max(a - CONTEXT, 0) : a], text[a:b], text[b : b + CONTEXT])
            for a, b in spans
        ]

    def _usage(self, names: Sequence[str | None], counts: np.ndarray) -> list[Usage]:
        matches: Counter[str | None] = Counter()
        words: Counter[str | None] = Counter()
        for name, count, length in zip(names, counts.tolist(), self._words, strict=True):
            matches[name] += count
            words[name] += length
        found = [Usage(name, n, 1000 * n / words[name] if words[name] else None) for name, n in matches.items() if n]
        return sorted(found, key=lambda one: -(one.per_1000_words or 0))

"""Lines and blocks that stand in several works, as signatures, headings and notices do."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from authorship.casework.results.findings import Finding, RecurringText, SharedText
from authorship.casework.works import Work
from authorship.methods.symbols import WORD

MOST_REPORTED = 3
PARAGRAPH = 240  # characters; a longer line is compared sentence by sentence
RARE_LINE, RARE_SENTENCE = 5, 12  # words; anything shorter can recur by chance
SHORT_LINE = 20  # characters
EDGE = 4  # lines at each end of a work, where a greeting or a signature stands
SENTENCE_END = re.compile(r"(?<=[.!?]) +|(?<=[。！？])")
NUMBER = re.compile(r"\d+")
DIALOGUE = tuple("\"'“‘„«»「『—")


@dataclass(frozen=True, slots=True)
class _Line:
    text: str
    key: int  # the same whatever the case, the spacing and the numbers
    is_speech: bool  # a sentence of a paragraph, or a line of dialogue
    stands_out: bool  # at an end of its work, or as a paragraph of its own


class RecurringLines:
    """The lines of the known works, each with the works that hold it. Time and memory grow as the texts do."""

    def __init__(self, known: Sequence[Work]) -> None:
        self._known, self._work_counts = known, Counter(work.author for work in known)
        self._holders: dict[int, list[Work]] = defaultdict(list)
        for work in known:
            for key in {line.key for line in _lines(work)}:
                self._holders[key].append(work)
        self._authors = cache(self._authors_of)

    def among_known(self) -> list[Finding]:
        """The blocks that recur across the known works, the weightiest first."""
        seen: set[int] = set()

        def is_new(line: _Line) -> bool:
            found = len(self._holders[line.key]) > 1 and line.key not in seen and self._is_notable(line)
            if found:
                seen.add(line.key)
            return found

        blocks = [block for work in self._known for block in self._blocks(work, is_new)]
        return [
            RecurringText(text, len(works), sorted({str(work.author) for work in works}), more)
            for text, works, more in _weightiest(blocks)
        ]

    def shared_with_one(self, questioned: Work) -> list[Finding]:
        """The blocks of a questioned text that exactly one candidate has too."""
        blocks = self._blocks(questioned, lambda line: self._authors(line.key)[0] == 1 and self._is_notable(line))
        return [
            SharedText(questioned.name, text, str(works[0].author), [work.name for work in works], more)
            for text, works, more in _weightiest(list(dict(blocks).items()))
        ]

    def _blocks(self, work: Work, counts: Callable[[_Line], bool]) -> Iterator[tuple[str, list[Work]]]:
        """Each run of lines that count and are in the same works, with those works."""
        for works, lines in groupby(_lines(work), lambda line: counts(line) and self._holders[line.key]):
            if works:
                yield "\n".join(line.text for line in lines), works

    def _authors_of(self, key: int) -> tuple[int, bool]:
        """How many authors have the line, and whether one has it in half of their works."""
        counts = Counter(work.author for work in self._holders.get(key, ()))
        return len(counts), any(2 * count >= self._work_counts[author] for author, count in counts.items())

    def _is_notable(self, line: _Line) -> bool:
        """A short line counts only if it stands out, and in half of someone's works."""
        words = sum(not word.isdigit() for word in WORD.findall(line.text))
        if words >= (RARE_SENTENCE if line.is_speech else RARE_LINE):
            return True
        return words > 0 and line.stands_out and not line.is_speech and self._authors(line.key)[1]


def _lines(work: Work) -> Iterator[_Line]:
    rows = ["", *(" ".join(row.split()) for row in work.text.split("\n")), ""]
    filled = [n for n, row in enumerate(rows) if row]
    for place, n in enumerate(filled):
        is_long = len(rows[n]) > PARAGRAPH
        stands_out = min(place, len(filled) - 1 - place) < EDGE or not (rows[n - 1] or rows[n + 1])
        for text in SENTENCE_END.split(rows[n]) if is_long else [rows[n]]:
            # A chat's "ok" is everywhere, so a short line at an end matches only others at an end.
            key = hash((NUMBER.sub("0", text.lower()), stands_out and len(text) < SHORT_LINE))
            yield _Line(text, key, is_long or text.startswith(DIALOGUE), stands_out)


def _weightiest(blocks: list[tuple[str, list[Work]]]) -> list[tuple[str, list[Work], int]]:
    """Those with the most text over all their works. The last comes with the number of those that are not given."""
    ranked = sorted(blocks, key=lambda block: -len(block[0]) * len(block[1]))[:MOST_REPORTED]
    return [(*block, (len(blocks) - n) * (n == len(ranked))) for n, block in enumerate(ranked, 1)]

"""Making works of what was read, and keeping count of what is left out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from authorship import reading
from authorship.casework.results.findings import (
    Finding,
    GuessedEncoding,
    LeftOut,
    Omitted,
    PagesWithoutText,
    TrackedChanges,
)
from authorship.casework.typography import unified
from authorship.casework.works import Work
from authorship.data.sources.authors import Authored, readable
from authorship.errors import DataError
from authorship.methods.symbols import WORD
from authorship.reading import FileText, ReadOptions

CHAT_WORK = 200  # words; a sender's messages are joined until a work has as many
MOST_ERRORS = 10  # that get a finding each


class Cleaner:
    """Cleans the texts of one role, such as the known ones. `findings` then sums up what they lost."""

    def __init__(self, options: ReadOptions, typography: bool) -> None:
        self.options, self._typography = options, typography
        self.errors: list[str] = []
        self._findings: list[Finding] = []
        self._omitted: Counter[str] = Counter()
        self._shortened: dict[str, None] = {}
        self._empty: list[str] = []
        self._other_kinds: list[str] = []
        self._guessed: dict[str, dict[str, Sequence[str]]] = {}  # words by encoding and file

    def string(self, text: str, name: str) -> str:
        """A string or a table's cell. Nothing may be left of it."""
        found = reading.without_boilerplate(reading.tidy(text.encode(errors="replace").decode()), self.options)
        self._count(name, found)
        return self._cleaned(found.text)

    def works(self, part: Authored, as_one: bool = False) -> list[Work]:
        """A document or a mail is a work. A chat's messages are too short for that, and are joined."""
        name, first = readable(part.name), part.texts[0]
        read = [text for text in part.texts if not text.error]
        if first.error and not part.is_writing:
            self._other_kinds.append(name)
        else:
            self.errors += [text.error for text in part.texts if text.error]
        for text in read:
            self._count(name, text)
            self.note_guess(name, str(text.encoding), text.doubtful_words)
            self._findings += [TrackedChanges(Path(name), text.tracked_changes)] * bool(text.tracked_changes)
            if text.pages_without_text:
                self._findings.append(PagesWithoutText(Path(name), text.pages_without_text, text.pages))
        texts = [cleaned for text in read if (cleaned := self._cleaned(text.text))]
        is_of_many = first.format == "chat" or len(read) > 1
        if not texts:
            self._empty += [name] * bool(read and not is_of_many)
            return []
        if as_one:
            texts = [("\n" if first.format == "chat" else "\n\n").join(texts)]
        elif first.format == "chat":
            texts = _joined_messages(texts)
        encoding = ", ".join(sorted({text.encoding for text in read if text.encoding})) or None
        numbered = f"{name} ({readable(first.author or 'no sender')}, " if first.is_message else f"{name} ("
        return [
            Work(f"{numbered}{n})" if is_of_many and not as_one else name, text, part.author, part.file, encoding)
            for n, text in enumerate(texts, 1)
        ]

    def note_guess(self, name: str, encoding: str, doubtful_words: Sequence[str]) -> None:
        if doubtful_words:
            self._guessed.setdefault(encoding, {})[name] = doubtful_words

    def nothing_left(self, name: object, texts: Iterable[FileText]) -> DataError:
        """The error for a text that the user named, and that gave no work."""
        texts = list(texts)
        if not self.options.quotations and any(text.text for text in texts):
            return DataError(f"{name} holds only quotations. Give another text.")
        if kinds := sorted({kind for text in texts for kind in text.left_out}):
            return DataError(f"All of {name} is marked as {' or '.join(kinds)}. To read it, give --keep_boilerplate.")
        errors = [text.error for text in texts if text.error]
        return DataError(
            f"{name} has no readable text. {errors[0]}" if errors else f"{name} is empty. Give another text."
        )

    def findings(self) -> list[Finding]:
        found: list[Finding] = [LeftOut("unreadable", [error]) for error in self.errors[:MOST_ERRORS]]
        found += [LeftOut("more_unreadable", self.errors[MOST_ERRORS:])] * (len(self.errors) > MOST_ERRORS)
        found += [LeftOut("other_kind", self._other_kinds)] * bool(self._other_kinds)
        found += [LeftOut("empty", self._empty)] * bool(self._empty)
        found += [Omitted(dict(self._omitted.most_common()), list(self._shortened))] * bool(self._omitted)
        for encoding, files in self._guessed.items():
            words = dict.fromkeys(word for own in files.values() for word in own)
            found.append(GuessedEncoding(encoding, list(files), list(words)))
        return found + self._findings

    def _count(self, name: str, text: FileText) -> None:
        if any(text.left_out.values()):
            self._omitted.update({str(kind): words for kind, words in text.left_out.items() if words})
            self._shortened[name] = None

    def _cleaned(self, text: str) -> str:
        text = reading.tidy(text.encode(errors="replace").decode())
        text = text if self.options.quotations else reading.without_quotations(text)
        return text if self._typography else unified(text)


def _joined_messages(messages: Sequence[str]) -> list[str]:
    """Consecutive messages, one a line. The few that remain at the end go to the last work."""
    works: list[list[str]] = [[]]
    words = 0
    for message in messages:
        if words >= CHAT_WORK:
            works.append([])
            words = 0
        works[-1].append(message)
        words += len(WORD.findall(message))
    if len(works) > 1 and 2 * words < CHAT_WORK:
        works[-2:] = [works[-2] + works[-1]]
    return ["\n".join(own) for own in works]

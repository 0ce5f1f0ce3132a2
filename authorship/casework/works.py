"""A work: one file, one row of a table or one string, as it is analyzed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from authorship.documents import Document
from authorship.methods.symbols import WORD


@dataclass(frozen=True, eq=False)
class Work:
    name: str
    text: str
    author: str | None = None
    path: Path | None = None  # of the file that holds it
    encoding: str | None = None  # in which that file was read
    cells: tuple[str, ...] = ()  # of a table, as they stand there

    @property
    def document(self) -> Document:
        return Document(self.text, self.author, self.name)

    @cached_property
    def word_hashes(self) -> np.ndarray:
        """In lower case. In scripts without spaces, a character is a word."""
        return np.fromiter((xxh3_64_intdigest(word.encode()) for word in WORD.findall(self.text.lower())), np.uint64)

    @property
    def words(self) -> int:
        return len(self.word_hashes)


def by_author(works: Iterable[Work]) -> dict[str, list[Work]]:
    groups: dict[str, list[Work]] = {}
    for work in works:
        groups.setdefault(str(work.author), []).append(work)
    return dict(sorted(groups.items()))


def documents(works: Iterable[Work]) -> tuple[Document, ...]:
    return tuple(work.document for work in works)


def joined(texts: Iterable[Work | Document]) -> str:
    return "\n\n".join(one.text for one in texts)


def length(works: Iterable[Work | Document]) -> int:
    return sum(len(work.text) for work in works)


def first_characters(works: Sequence[Work], characters: int) -> tuple[Document, ...]:
    taken = []
    for work in works:
        if characters > 0:
            taken.append(Document(work.text[:characters]))
        characters -= len(work.text)
    return tuple(taken)


def nearest_step(characters: int, longest: int) -> int:
    """Lengths are tried in steps of √2, so that texts of about one length share their calibration."""
    return round(2 ** (round(2 * np.log2(np.clip(characters, 32, longest))) / 2))

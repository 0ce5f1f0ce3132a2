"""Texts as arrays of symbols: their characters, their shapes or their tokens.

The patterns define shapes and tokens. They are applied once to every character, and many texts are then cut at once by
looking their characters up, which is several times faster than matching each text.
"""

import sys
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import regex
from xxhash import xxh32_intdigest

# In scripts that are written without spaces, each character stands in for a word.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
SPACED_WORD = regex.compile(rf"[\w--[{UNSPACED}]]+", regex.V1)
WORD = regex.compile(rf"{SPACED_WORD.pattern}|[\w&&[{UNSPACED}]]", regex.V1)
TOKEN = regex.compile(rf"{WORD.pattern}|\S|\n", regex.V1)
IN_TOKENS = regex.compile(r"[\S\n]+")
SHAPES = {"a": regex.compile(r"[\p{Ll}\p{Lo}\p{M}]+"), "A": regex.compile(r"\p{Lu}"), "0": regex.compile(r"\d")}


class Symbols(NamedTuple):
    """The symbols of some texts, one text after another."""

    values: np.ndarray
    ends: np.ndarray  # of each text among the values


def shape(text: str) -> str:
    """`It's 42, OK?` becomes `Aa'a 00, AA?`: case, spacing and punctuation without the words."""
    for symbol, pattern in SHAPES.items():
        text = pattern.sub(symbol, text)
    return text


def characters(texts: Sequence[str]) -> Symbols:
    points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
    return Symbols(points, np.cumsum([len(text) for text in texts], dtype=int))


def shapes(texts: Sequence[str]) -> Symbols:
    """The characters of each text's `shape`."""
    points, ends = characters(texts)
    shaped = _shape_table(_table_size(points)).take(points)
    kept = np.flatnonzero(~_continues(shaped == ord("a"), ends))
    return Symbols(shaped.take(kept), np.searchsorted(kept, ends))


def token_hashes(texts: Sequence[str]) -> Symbols:
    found, ends = tokens(texts)
    return Symbols(np.fromiter(map(xxh32_intdigest, found), np.uint32, len(found)), ends)


def tokens(texts: Sequence[str]) -> tuple[list[bytes], np.ndarray]:
    """What `TOKEN` finds, in UTF-8, and where each text's tokens end."""
    points, ends = characters(texts)
    size, places = _table_size(points), points.astype(np.intp)
    in_token = _matched(IN_TOKENS, size).take(places)
    starts = in_token & ~_continues(_matched(SPACED_WORD, size).take(places), ends)
    # No token holds a space, so one is put before each. All other white space lands there too, and is overwritten.
    moved = np.cumsum(np.add(in_token, starts, dtype=np.uint8), dtype=np.intp)
    firsts = np.flatnonzero(starts)
    spaced = np.empty(in_token.sum() + len(firsts) + 1, "<u4")
    spaced[moved - in_token] = points
    spaced[moved[firsts] - 2] = ord(" ")
    return _text(spaced[:-1]).encode("utf-8", "surrogatepass").split(b" ")[1:], np.searchsorted(firsts, ends)


def _continues(flags: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Where a flagged character follows another of the same text."""
    found = np.zeros(len(flags) + 1, bool)
    np.logical_and(flags[1:], flags[:-1], out=found[1:-1])
    found[ends] = False
    return found[:-1]


def _table_size(points: np.ndarray) -> int:
    """A power of two, since most texts need a small part of Unicode, and all of it takes a while to match."""
    return min(1 << int(points.max(initial=127)).bit_length(), sys.maxunicode + 1)


@cache
def _matched(pattern: regex.Pattern[str], size: int) -> np.ndarray:
    """Which of the first code points a pattern of one character class matches."""
    table = np.zeros(size, bool)
    for match in pattern.finditer(_text(np.arange(size, dtype="<u4"))):
        table[match.start() : match.end()] = True
    return table


@cache
def _shape_table(size: int) -> np.ndarray:
    table = np.arange(size, dtype=np.uint32)
    for symbol, pattern in SHAPES.items():
        table[_matched(pattern, size)] = ord(symbol)
    return table


def _text(points: np.ndarray) -> str:
    return points.tobytes().decode("utf-32-le", "surrogatepass")

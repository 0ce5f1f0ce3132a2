"""How two stretches of text differ, in terms that need no dictionary and no other author's texts.

Both sides are cut into blocks. If one author wrote them, the sides share nearly as many n-grams and words as they would
with the blocks dealt out at random. An item counts once however often it is used, so that a subject's few terms do not
outweigh an author's phrases.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex
from numpy.lib.stride_tricks import sliding_window_view

from authorship.methods.symbols import WORD, shape
from authorship.methods.views import MIXER

BLOCK, LONGEST_WORD = 200, 20  # characters
ORDERS, SHAPE_ORDER = (3, 6, 12), 5  # of character n-grams in an alphabet, and of their shapes
ALPHABET_BITS, SYLLABIC = 4, 1.3  # of a letter; and the density of a script such as Korean's
SHORT_WORD, LONG_WORD = 4, 7
MARK_IN_CONTEXT = regex.compile(r"\S?\s?[^\w\s]\s?\S?")
MARK = regex.compile(r"[^\w\s]")
SMOOTHING = 3  # items
TYPICAL_MARKS, UNPUNCTUATED = 0.18, 0.25  # to a word, and as a share of that
TYPICAL_REPETITION = 0.0017  # the share of the middle n-grams on both sides, over the root of a side's length
UNUSUAL = 0.4  # the most by which those two may count as off, in logs, since no weight holds beyond the fitted genres
LENGTHS = (150, 1500, 8000)  # characters of a side, each with weights of its own
LONGEST = LENGTHS[-1]
DIFFERENCES = 7  # the first features of each length, which grow as the sides differ

Uses = tuple[np.ndarray, np.ndarray]
"""For each use of an item, the item's number and the block's."""


def differences(left: str, right: str) -> np.ndarray:
    """The features of two sides for a linear model, once for each of `LENGTHS` and shared between the nearest two.

    After the differences come two signs of the kind of text, and a constant. One author's works differ more in text
    with many punctuation marks, such as dialogue, and a repetitive text shares more within each side.
    """
    on_left = _blocks(left)
    blocks = on_left + _blocks(right)
    lower, shapes = [block.lower() for block in blocks], list(map(shape, blocks))
    words, density = list(map(WORD.findall, blocks)), _density("".join(lower))
    kinds = [
        *(_ngrams(lower, max(round(order / density), 1)) for order in ORDERS),
        _ngrams(shapes, SHAPE_ORDER),
        _listed([MARK_IN_CONTEXT.findall(block, overlapped=True) for block in shapes]),
        _listed([[word.lower() for word in own if len(word) <= SHORT_WORD] for own in words]),
        # Most long words with a capital are names.
        _listed([[word for word in own if len(word) >= LONG_WORD and not word[0].isupper()] for own in words]),
    ]
    shared, expected, items = np.transpose([_sharing(uses, len(on_left), len(blocks)) for uses in kinds])
    length = max(density * 2 * len(left) * len(right) / max(len(left) + len(right), 1), 1)
    marks = len(MARK.findall("".join(shapes))) / max(sum(map(len, words)), 1) / TYPICAL_MARKS
    repetition = expected[1] / max(items[1], 1) / np.sqrt(length) / TYPICAL_REPETITION
    # Both are comparable only among punctuated texts in an alphabet with spaces. Any other text counts as usual.
    is_spaced = len((left + right).split()) > len(left + right) / LONGEST_WORD
    kind = np.clip([marks, repetition], *np.exp([-UNUSUAL, UNUSUAL]))
    is_comparable = is_spaced and density < SYLLABIC and marks > UNPUNCTUATED
    found = [*np.log((expected + SMOOTHING) / (shared + SMOOTHING)), *np.log(kind) * is_comparable, 1]
    shares = [np.interp(np.log(length), np.log(LENGTHS), own) for own in np.eye(len(LENGTHS))]
    return np.outer(shares, found).ravel()


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint64)


def _density(text: str) -> float:
    """The letters of an alphabet that one character is worth. In Chinese it is about two."""
    shares = np.unique(_code_points(text or " "), return_counts=True)[1] / max(len(text), 1)
    return max(float(-np.log2(shares @ shares)) / ALPHABET_BITS, 1)


def _blocks(text: str) -> list[str]:
    """At least two, of about equal length, cut at a space where there is one."""
    count = max(round(len(text) / BLOCK), 2)
    even = (len(text) * block // count for block in range(1, count))
    cuts = [max(text.find(" ", at, at + LONGEST_WORD), at) for at in even]
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def _ngrams(blocks: Sequence[str], order: int) -> Uses:
    symbols = _code_points("".join(blocks).ljust(order))
    hashes = sliding_window_view(symbols, order) @ np.full(order, MIXER).cumprod()
    places = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))[: len(hashes)]
    return (hashes >> np.uint64(24)).astype(np.int64), places


def _listed(blocks: Sequence[list[str]]) -> Uses:
    numbers: dict[str, int] = {}
    items = [numbers.setdefault(item, len(numbers)) for block in blocks for item in block]
    return np.array(items, np.int64), np.repeat(np.arange(len(blocks)), list(map(len, blocks)))


def _sharing(uses: Uses, left: int, blocks: int) -> tuple[int, float, int]:
    """The number of items on both sides, its expectation if the blocks were dealt at random, and that of all items."""
    keys = np.sort(uses[0] * blocks + uses[1])
    items, places = np.divmod(keys[np.diff(keys, prepend=-1) > 0], blocks)
    items = np.cumsum(np.diff(items, prepend=-1) > 0) - 1
    holders, on_left, drawn = np.bincount(items), np.bincount(items, places < left), np.arange(blocks)
    on_one_side = np.cumprod(np.maximum([left - drawn, blocks - left - drawn], 0) / (blocks - drawn), axis=1).sum(
        axis=0
    )
    return int(np.count_nonzero(on_left % holders)), np.sum(1 - on_one_side[holders - 1]), len(holders)

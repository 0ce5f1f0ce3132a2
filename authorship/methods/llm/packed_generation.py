"""Greedy decoding in packed passes: rows join as others finish, and each goes at its own pace.

On a CPU, a pass costs as much as a dozen more tokens, because it reads all weights from memory. So the longest rows
start first, and the last ones check several guessed tokens in a pass. The replies are those of plain greedy decoding.
"""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor

from authorship.methods.llm.causal import Tokens, require_finite_logits
from authorship.methods.llm.packed import Block, PackedReader, Piece
from authorship.methods.llm.rows import Row

PREFILL_TOKENS = 512
ROWS_A_BLOCK = 16
LEAST_BLOCK_FILLING = 0.5  # a row needs at least this fraction of its block's capacity
PASS_COST = 14  # in tokens


@dataclass
class _Running:
    number: int
    row: Row
    block: Block
    slot: int

    def next_piece(self, skipped: int, least_chance: float) -> tuple[Piece, Tokens]:
        """What the row reads next, and the draft that this ends with. `skipped` is the length of the prefix."""
        if not self.row.reply:
            return Piece(self.row.prompt[skipped:], 0, self.block, self.slot), []
        draft, start = self.row.draft(least_chance), len(self.row.prompt) + len(self.row.reply) - 1 - skipped
        return Piece([self.row.reply[-1], *draft], start, self.block, self.slot), draft


def generate_packed(
    network: Any, rows: Sequence[Row], stops: Collection[int], batch_tokens: int
) -> Iterator[list[int]]:
    reader = PackedReader(network, [row.prompt for row in rows])
    needs = [len(row.prompt) - reader.length + row.max_tokens for row in rows]
    groups, waiting, running = _groups(needs, batch_tokens), deque[_Running](), list[_Running]()
    while groups or waiting or running:
        held = sum(block.tokens for block in {one.block for one in running})
        if groups and not waiting and (not running or held + len(groups[0]) * needs[groups[0][0]] <= batch_tokens):
            group = groups.popleft()
            waiting += _sharing(Block(network, len(group), needs[group[0]]), group, rows)
        joined = 0
        while waiting and joined < PREFILL_TOKENS:
            running.append(waiting.popleft())
            joined += len(running[-1].row.prompt) - reader.length
        _advance(reader, running, stops)
        if finished := [one.number for one in running if one.row.done]:
            running = [one for one in running if not one.row.done]
            yield finished


def _sharing(block: Block, group: Sequence[int], rows: Sequence[Row]) -> list[_Running]:
    """Only these hold the block, so it is freed with its last row, before the next is made."""
    return [_Running(n, rows[n], block, slot) for slot, n in enumerate(group)]


def _groups(needs: Sequence[int], budget: int) -> deque[list[int]]:
    """The rows that share a block, the longest first."""
    groups: deque[list[int]] = deque()
    for n in sorted(range(len(needs)), key=lambda n: -needs[n]):
        capacity = needs[groups[-1][0]] if groups else 0
        has_room = groups and len(groups[-1]) < min(ROWS_A_BLOCK, budget // capacity)
        if has_room and needs[n] >= LEAST_BLOCK_FILLING * capacity:
            groups[-1].append(n)
        else:
            groups.append([n])
    return groups


def _advance(reader: PackedReader, running: Sequence[_Running], stops: Collection[int]) -> None:
    """Add at least one token to each reply."""
    # A wrong guess wastes a token. A right one saves a pass if its row is the last to finish, as a long one may be.
    odds = [(one.row.max_tokens - len(one.row.reply)) ** 2 for one in running]
    savings = PASS_COST * np.divide(odds, sum(odds))
    planned = (one.next_piece(reader.length, 1 / (1 + saving)) for one, saving in zip(running, savings, strict=True))
    pieces, drafts = zip(*planned, strict=True)
    ends = accumulate(len(piece.tokens) for piece in pieces)
    wanted = [n for end, draft in zip(ends, drafts, strict=True) for n in range(end - len(draft) - 1, end)]
    logits = reader.logits(pieces, wanted)
    require_finite_logits(reader.network, logits.amax(1))
    for one, draft, own in zip(running, drafts, logits.split([len(draft) + 1 for draft in drafts]), strict=True):
        _accept(one.row, draft, own, stops)


def _accept(row: Row, draft: Tokens, logits: Tensor, stops: Collection[int]) -> None:
    """Append the likeliest tokens, up to the first that the draft did not foresee."""
    for guess, values in zip([*draft, None], logits, strict=True):
        if forbidden := row.forbidden():
            values[forbidden] = -torch.inf
        token = int(values.argmax())
        row.append(token, stops)
        if row.done or token != guess:
            return

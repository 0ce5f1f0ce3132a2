"""Greedy decoding of many prompts at once, with no padding and no work on finished rows.

The decoder here suits any model and device. Those that can be packed have a faster one in `packed_generation`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers.cache_utils import DynamicLayer

from authorship.methods.llm.causal import require_finite_logits
from authorship.methods.llm.packed import can_pack
from authorship.methods.llm.packed_generation import generate_packed
from authorship.methods.llm.prefix import Prefix
from authorship.methods.llm.rows import Row

PREFILL_TOKENS = 1024
SPARE_POSITIONS = 32
MIN_ACTIVE_FRACTION = 0.8  # dropping rows copies the cache, so it waits until enough have finished


class GrowingLayer(DynamicLayer):
    """A key-value cache that is preallocated. transformers' own layer copies it for each new token."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.keys, self.values, self.device, self.is_initialized = layer.keys, layer.values, layer.device, True
        self._buffers: list[Tensor] = []

    def update(self, keys: Tensor, values: Tensor, *args: Any, **kwargs: Any) -> tuple[Tensor, Tensor]:
        start, end = self.keys.shape[2], self.keys.shape[2] + keys.shape[2]
        if not self._buffers or end > self._buffers[0].shape[2]:
            spare = (0, 0, 0, end - start + SPARE_POSITIONS)
            self._buffers = [torch.nn.functional.pad(states, spare) for states in (self.keys, self.values)]
        self._buffers[0][:, :, start:end], self._buffers[1][:, :, start:end] = keys, values
        self.keys, self.values = (buffer[:, :, :end] for buffer in self._buffers)
        return self.keys, self.values

    def reorder_cache(self, rows: Tensor) -> None:
        self._buffers = [buffer[rows.to(buffer.device)] for buffer in self._buffers or (self.keys, self.values)]
        self.keys, self.values = (buffer[:, :, : self.keys.shape[2]] for buffer in self._buffers)


@torch.inference_mode()
def generate(network: Any, rows: Sequence[Row], stops: Collection[int], batch_tokens: int) -> Iterator[list[int]]:
    """Fill in the replies, and yield the numbers of the rows as they finish."""
    if can_pack(network):
        yield from generate_packed(network, rows, stops, batch_tokens)
        return
    prefix = Prefix(network, [row.prompt for row in rows])
    batches: dict[int, list[int]] = defaultdict(list)
    number = 0
    for n in sorted(range(len(rows)), key=lambda n: len(rows[n].prompt)):
        cached_tokens = len(rows[n].prompt) + rows[n].max_tokens
        number += bool(batches[number]) and (len(batches[number]) + 1) * cached_tokens > batch_tokens
        batches[number].append(n)
    for batch in batches.values():
        yield from _decode(prefix, {n: rows[n] for n in batch}, stops)


def _decode(prefix: Prefix, rows: dict[int, Row], stops: Collection[int]) -> Iterator[list[int]]:
    """Decode all rows at the same position, so none is padded. Longer prompts are still read while others reply."""
    position, cache = prefix.length, prefix.cache_for(len(rows))
    shortest = min(len(row.prompt) for row in rows.values())
    while active := [slot for slot, row in enumerate(rows.values()) if not row.done]:
        if len(active) <= MIN_ACTIVE_FRACTION * len(rows):
            cache.reorder_cache(torch.tensor(active))
            rows = {n: row for n, row in rows.items() if not row.done}
        end = max(position + 1, min(shortest, position + PREFILL_TOKENS // len(rows)))
        ids = torch.tensor([[row.token_at(at) for at in range(position, end)] for row in rows.values()])
        logits = prefix.logits_after(ids, cache, logits_to_keep=1)[:, -1]
        cache.layers = [GrowingLayer(layer) if type(layer) is DynamicLayer else layer for layer in cache.layers]
        position = end
        replying = {
            slot: n for slot, (n, row) in enumerate(rows.items()) if position >= len(row.prompt) and not row.done
        }
        for slot, n in replying.items():
            if forbidden := rows[n].forbidden():
                logits[slot, forbidden] = -torch.inf
        require_finite_logits(prefix.network, logits.amax(1))
        tokens = logits.argmax(1).tolist()
        for slot, n in replying.items():
            rows[n].append(tokens[slot], stops)
        if finished := [n for n in replying.values() if rows[n].done]:
            yield finished

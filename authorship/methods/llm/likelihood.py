"""The log-probabilities of given answers. A shared prefix is read once, and only answers get logits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from authorship.methods.llm.causal import Tokens, longest_in_parts, require_finite_logits
from authorship.methods.llm.packed import PackedReader, Piece, can_pack, packed_batches
from authorship.methods.llm.prefix import Prefix

LOGITS_AT_ONCE = 2**26
LOGITS_IN_FLOAT32_AT_ONCE = 2**21
LOGITS_IN_CPU_CACHE = 2**18  # a core's own cache, in which the softmax is three times as fast
MOST_PADDING = 0.1


@dataclass(frozen=True)
class Completion:
    prompt: Tokens
    answer: Tokens

    def __len__(self) -> int:
        return len(self.prompt) + len(self.answer)


@torch.inference_mode()
def log_probabilities(network: Any, completions: Sequence[Completion], batch_tokens: int) -> list[Tensor]:
    """For each completion, the log-probability of each token of its answer."""
    if len(completions) > 1 and max(map(len, completions)) > longest_in_parts(network.config):
        return [log_probabilities(network, [row], batch_tokens)[0] for row in completions]
    with _float32_residuals(network):
        reader = (PackedReader if can_pack(network) else Prefix)(network, [row.prompt for row in completions])
        rest = [Completion(row.prompt[reader.length :], row.answer) for row in completions]
        lengths, found = [len(row) for row in rest], dict[int, Tensor]()
        if isinstance(reader, PackedReader):
            for rows in packed_batches(lengths, batch_tokens):
                batch = [rest[row] for row in rows]
                found.update(zip(rows, _answers(network, batch, _packed_logits(reader, batch)), strict=True))
        else:
            for rows in _batches(lengths, reader.length, batch_tokens):
                batch = [rest[row] for row in rows]
                found.update(zip(rows, _answers(network, batch, _logits(reader, batch)), strict=True))
    return [found[row] for row in range(len(rest))]


@contextmanager
def _float32_residuals(network: Any) -> Iterator[None]:
    """Sum the layers' outputs in float32, which takes a third off bfloat16's error. LayerNorm refuses mixed types."""
    if network.dtype == torch.float32 or any(isinstance(layer, torch.nn.LayerNorm) for layer in network.modules()):
        yield
        return
    widened = network.get_input_embeddings().register_forward_hook(lambda layer, ids, vectors: vectors.float())
    with widened, torch.autocast(network.device.type, network.dtype):
        yield


def _batches(lengths: Sequence[int], copied: int, budget: int) -> Iterator[list[int]]:
    """Rows of similar length, the longest first so that a lack of memory shows at once.

    Each row also holds `copied` tokens of the prefix, which count toward the budget.
    """
    batch: list[int] = []
    for row in sorted(range(len(lengths)), key=lambda row: -lengths[row]):
        padded = (len(batch) + 1) * lengths[batch[0]] if batch else 0
        is_full = bool(batch) and padded + (len(batch) + 1) * copied > budget
        if is_full or padded * (1 - MOST_PADDING) > sum(lengths[n] for n in (*batch, row)):
            yield batch
            batch = []
        batch.append(row)
    yield batch


def _answers(network: Any, batch: Sequence[Completion], chunks: Iterator[Tensor]) -> tuple[Tensor, ...]:
    answers = torch.tensor([token for row in batch for token in row.answer], device=network.device)
    parts, done = [], 0
    at_once = LOGITS_IN_CPU_CACHE if answers.is_cpu else LOGITS_IN_FLOAT32_AT_ONCE
    for logits in chunks:
        for part in logits.split(max(1, at_once // logits.shape[1])):
            parts.append(part.float().log_softmax(1).gather(1, answers[done : done + len(part), None]).squeeze(1))
            done += len(part)
    values = torch.cat(parts).cpu()
    require_finite_logits(network, values)
    return values.split([len(row.answer) for row in batch])


def _packed_logits(reader: PackedReader, batch: Sequence[Completion]) -> Iterator[Tensor]:
    """Chunks of `[scored positions, vocabulary]`."""
    ends = accumulate(len(row) - 1 for row in batch)
    scored = [n for row, end in zip(batch, ends, strict=True) for n in range(end - len(row.answer), end)]
    states = reader.states([Piece((row.prompt + row.answer)[:-1]) for row in batch], scored)
    size = max(1, LOGITS_AT_ONCE // reader.network.config.vocab_size)
    return map(reader.network.get_output_embeddings(), states.split(size))


def _logits(prefix: Prefix, batch: Sequence[Completion]) -> Iterator[Tensor]:
    """Chunks of `[scored positions, vocabulary]`.

    Models cap or scale logits after their head, each in its own way. So the model itself calls the head, and a hook
    swaps in a chunk of hidden states; a pass over one token fetches each further chunk.
    """
    network = prefix.network
    # Padding goes last, where no real token sees it: anywhere else it would shift positions and sliding windows.
    ids = pad_sequence([torch.tensor((row.prompt + row.answer)[:-1]) for row in batch], batch_first=True)
    scored = torch.zeros_like(ids, dtype=torch.bool)
    for mask, row in zip(scored, batch, strict=True):
        mask[len(row.prompt) - 1 : len(row) - 1] = True
    size = max(1, LOGITS_AT_ONCE // network.config.get_text_config().vocab_size)
    waiting: list[Tensor] = []

    def next_chunk(head: Any, inputs: tuple[Tensor, ...]) -> Tensor:
        if not waiting:
            waiting.extend(inputs[0][scored.to(network.device)].split(size))
        return waiting.pop(0)[None]

    with network.get_output_embeddings().register_forward_pre_hook(next_chunk):
        yield prefix.logits_after(ids, prefix.cache_for(len(ids)))[0]
        while waiting:
            yield network(input_ids=ids[:1, :1].to(network.device), use_cache=False).logits[0]

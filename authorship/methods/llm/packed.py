"""One pass over the tokens of many rows, laid end to end without padding. Only the attention tells the rows apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface, DynamicCache

from authorship.methods.llm.causal import PLAIN_MODELS, Tokens
from authorship.methods.llm.prefix import common_start

ATTENTION = "packed_rows"

# Torch's public attention does not return the softmax denominators. The range of torch versions is narrow for this.
_attend = torch._scaled_dot_product_flash_attention_for_cpu


def can_pack(network: Any) -> bool:
    is_plain = network.config.model_type in PLAIN_MODELS and not any(DynamicCache(config=network.config).is_sliding)
    return is_plain and network.device.type == "cpu"


def packed_batches(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Runs of rows with at most `budget` tokens in all. A longer row stands alone."""
    start = total = 0
    for row, length in enumerate(lengths):
        if row > start and total + length > budget:
            yield list(range(start, row))
            start, total = row, 0
        total += length
    yield list(range(start, len(lengths)))


class Block:
    """The keys and values of some rows, each with room for `capacity` tokens."""

    def __init__(self, network: Any, rows: int, capacity: int) -> None:
        config, size = network.config, network.base_model.layers[0].self_attn.head_dim
        shape = (rows, config.num_key_value_heads, capacity, size)
        self.tokens = rows * capacity
        self.keys, self.values = torch.zeros(2, config.num_hidden_layers, *shape, dtype=network.dtype)


@dataclass
class Piece:
    """A row's next tokens. They follow the prefix and the `start` tokens that its slot of `block` holds."""

    tokens: Tokens
    start: int = 0
    block: Block | None = None  # none if the row is not continued
    slot: int = 0


class PackedReader:
    """Reads the common start of `prompts` once, and then pieces of them. All rows attend to that one copy."""

    def __init__(self, network: Any, prompts: Sequence[Tokens]) -> None:
        self.network, self.length = network, 0
        tokens = common_start(prompts)
        self.prefix = Block(network, 1, len(tokens))
        if tokens:
            self.states([Piece(tokens, block=self.prefix)], [])
        self.length = len(tokens)

    def logits(self, pieces: Sequence[Piece], wanted: Sequence[int]) -> Tensor:
        """`[wanted, vocabulary]`, where `wanted` numbers the pieces' tokens in a row."""
        return self.network.get_output_embeddings()(self.states(pieces, wanted))

    def states(self, pieces: Sequence[Piece], wanted: Sequence[int]) -> Tensor:
        """What the head would get. Pieces that continue rows of one block must stand together, in the slots' order."""
        ids = torch.tensor([[token for piece in pieces for token in piece.tokens]])
        positions = torch.tensor([[piece.start + n for piece in pieces for n in range(len(piece.tokens))]])
        usual = self.network.config._attn_implementation
        self.network.set_attn_implementation(ATTENTION)
        try:
            found = self.network.base_model(
                input_ids=ids,
                position_ids=self.length + positions,
                use_cache=False,
                parts=_parts(pieces),
                prefix=self.prefix if self.length else None,
            )
        finally:
            self.network.set_attn_implementation(usual)
        return found.last_hidden_state[0, list(wanted)]


class _Opening:
    """The attention of a row's first tokens to each other. Its tensors are `[tokens, heads, size]`."""

    def __init__(self, piece: Piece) -> None:
        self.piece, self.tokens = piece, len(piece.tokens)

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> tuple[Tensor, Tensor]:
        query, key, value = (states.transpose(0, 1)[None] for states in (query, key, value))
        if block := self.piece.block:
            block.keys[layer, self.piece.slot, :, : self.tokens] = key[0]
            block.values[layer, self.piece.slot, :, : self.tokens] = value[0]
        found, logsumexp = _attend(query, key, value, is_causal=True, scale=scale)
        return found[0].transpose(0, 1), logsumexp[0].T


class _Continuation:
    """The attention of later tokens to their rows in one block. For this alone, they are padded to a rectangle."""

    def __init__(self, block: Block, pieces: Sequence[Piece]) -> None:
        first, last = pieces[0].slot, pieces[-1].slot
        places = [(piece.slot - first, n, piece.start + n) for piece in pieces for n in range(len(piece.tokens))]
        self.tokens = len(places)
        self.rows, self.columns, self.positions = torch.tensor(places).unbind(1)
        length = int(self.positions.max()) + 1
        self.keys, self.values = (states[:, first : last + 1, :, :length] for states in (block.keys, block.values))
        self.sources = torch.zeros(last + 1 - first, int(self.columns.max()) + 1, dtype=torch.long)
        self.sources[self.rows, self.columns] = torch.arange(self.tokens)
        is_later = torch.arange(length) > self.positions[self.sources][:, None, :, None]
        self.bias = torch.where(is_later, -torch.inf, 0.0).to(block.keys.dtype)

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> tuple[Tensor, Tensor]:
        keys, values = self.keys[layer], self.values[layer]
        keys[self.rows, :, self.positions], values[self.rows, :, self.positions] = key, value
        padded = query[self.sources].transpose(1, 2)
        # Heads that share their keys count as further queries, so that the keys are read once.
        grouped = padded.reshape(*keys.shape[:2], -1, keys.shape[3])
        if self.bias.shape[2] != grouped.shape[2]:
            self.bias = self.bias.repeat(1, 1, padded.shape[1] // keys.shape[1], 1)
        found, logsumexp = _attend(grouped, keys, values, attn_mask=self.bias, scale=scale)
        own = self.rows, slice(None), self.columns
        return found.reshape(padded.shape)[own], logsumexp.reshape(padded.shape[:3])[own]


Part = _Opening | _Continuation


def _parts(pieces: Sequence[Piece]) -> list[Part]:
    parts: list[Part] = []
    for block, run in groupby(pieces, lambda piece: piece.block if piece.start else None):
        own = list(run)
        parts += [_Continuation(block, own)] if block else map(_Opening, own)
    return parts


def _attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: None,
    *,
    parts: Sequence[Part],
    prefix: Block | None,
    scaling: float,
    **options: Any,
) -> tuple[Tensor, None]:
    """Attend to the prefix and to a row's own tokens apart, and weigh the two by their softmax denominators."""
    layer, sizes = module.layer_idx, [part.tokens for part in parts]
    query, key = query.to(value.dtype), key.to(value.dtype)
    by_part = zip(parts, *(states[0].transpose(0, 1).split(sizes) for states in (query, key, value)), strict=True)
    attended = [part.attend(layer, q, k, v, scaling) for part, q, k, v in by_part]
    own, own_logsumexp = map(torch.cat, zip(*attended, strict=True))
    if prefix:
        shared, shared_logsumexp = _attend(query, prefix.keys[layer], prefix.values[layer], scale=scaling)
        weight = (shared_logsumexp[0].T - own_logsumexp).sigmoid_()
        own = own.float().lerp_(shared[0].transpose(0, 1).float(), weight[..., None]).to(value.dtype)
    return own[None], None


AttentionInterface.register(ATTENTION, _attention)

"""The LUAR encoder: backbone, mean over tokens, pooling over excerpts, projection."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from authorship.errors import ConfigError
from authorship.methods.gradient_cache import recomputed
from authorship.methods.luar.excerpts import Excerpts, Packed
from authorship.methods.luar.pooling import AttentionMaxPooling
from authorship.methods.luar.tokenizer import ExcerptTokenizer
from authorship.methods.pretrained import longest_input

CPU_CHUNK_TOKENS = 2048  # larger chunks lose more to page faults than they gain
GPU_CHUNK_TOKENS = 16384
CPU_CHUNK_PADDING = 48  # tokens, which cost about as much as one more chunk does
# What a BERT layer keeps for its backward pass in float32: for each token and hidden unit, and, where the attention
# is not fused, as on a CPU with dropout, for each head and pair of an excerpt's tokens.
ACTIVATION_BYTES, ATTENTION_BYTES = 84, 12


class Encoder(nn.Module):
    """Maps each episode of excerpts to one embedding.

    `backbone_name` (a Hub id, never a local path) and `pooling_args` are kept only to describe a saved model.
    """

    def __init__(
        self,
        backbone: Any,
        tokenizer: ExcerptTokenizer,
        dimensions: int = 512,
        excerpts: Excerpts | None = None,
        pooling: nn.Module | None = None,
        batch_norm: bool = False,
        backbone_name: str | None = None,
        pooling_args: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        width = backbone.config.hidden_size
        self.backbone = backbone
        self.tokenizer = tokenizer
        self.excerpts = excerpts or Excerpts()
        if self.excerpts.tokens > longest_input(backbone):
            raise ConfigError(f"The backbone reads at most {longest_input(backbone)} tokens. Lower excerpts.tokens.")
        self.backbone_name, self.pooling_args = backbone_name, pooling_args or {}
        self.pooling = AttentionMaxPooling() if pooling is None else pooling
        self.norm = nn.BatchNorm1d(width, affine=False) if batch_norm else nn.Identity()
        self.projection = nn.Linear(width, dimensions)
        self.chunk_padding: int | None = CPU_CHUNK_PADDING

    def forward(self, packed: Packed, chunk_tokens: int | None = None) -> Tensor:
        """Return one embedding for each episode. Only the backbone runs in reduced precision."""
        return self.project(self.pooled(packed, chunk_tokens))

    def pooled(self, packed: Packed, chunk_tokens: int | None = None, activation_memory: float = math.inf) -> Tensor:
        """Return one vector an episode, before the projection.

        If the activations need more than about `activation_memory` GiB, only the excerpts' vectors are kept for the
        backward pass. That pass runs each chunk again, with the same dropout and precision, once the vectors' gradient
        is known. So the gradient is exact, and memory is that of one chunk (Gao et al., 2021).
        """
        table, mean = self.backbone.get_input_embeddings(), self._mean
        if packed.ids.is_cpu and torch.is_grad_enabled() and table.weight.requires_grad:
            # Each chunk would fill a gradient as large as the vocabulary, so the batch gets a table of its own.
            used, ids = packed.ids.unique(return_inverse=True)
            packed, mean = replace(packed, ids=ids), partial(self._mean, table=table(used))
        chunks = list(self.chunks(packed, chunk_tokens))
        fits = self.activation_gibibytes(packed) <= activation_memory
        run = mean if fits else recomputed(mean, packed.ids.device)
        # The backward pass begins with the last chunk, so keeping its activations costs no memory.
        vectors = torch.cat([*(run(ids, mask) for ids, mask in chunks[:-1]), mean(*chunks[-1])])
        with torch.autocast(vectors.device.type, enabled=False):
            return self.pooling(packed.by_slot(vectors), packed.present)

    def project(self, pooled: Tensor) -> Tensor:
        """Normalize and project. Training passes the whole batch, so its statistics depend on no chunk or rank."""
        with torch.autocast(pooled.device.type, enabled=False):
            return self.projection(self.norm(pooled))

    def chunks(self, packed: Packed, tokens: int | None = None) -> Iterator[tuple[Tensor, Tensor]]:
        """The ids and masks that pass through the backbone together, by default as many as suit their device."""
        if packed.ids.is_cpu:
            return packed.chunks(tokens or CPU_CHUNK_TOKENS, self.chunk_padding)
        return packed.chunks(tokens or GPU_CHUNK_TOKENS)

    def activation_gibibytes(self, packed: Packed) -> float:
        """About how much a backward pass needs without the gradient cache."""
        config, lengths = self.backbone.config, packed.lengths.astype(float)
        a_token = ACTIVATION_BYTES * config.hidden_size
        a_pair = ATTENTION_BYTES * getattr(config, "num_attention_heads", 0)
        return getattr(config, "num_hidden_layers", 1) * float(lengths @ (a_token + a_pair * lengths)) / 2**30

    def _mean(self, ids: Tensor, mask: Tensor, table: Tensor | None = None) -> Tensor:
        given = {"input_ids": ids} if table is None else {"inputs_embeds": nn.functional.embedding(ids, table)}
        tokens = self.backbone(**given, attention_mask=mask.long()).last_hidden_state
        tokens = tokens.to(self.projection.weight.dtype)
        return (tokens * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    def exported_weights(self) -> dict[str, Tensor]:
        """The weights of an equal encoder without batch normalization, whose statistics join the projection."""
        weights = {name: value for name, value in self.state_dict().items() if not name.startswith("norm.")}
        if isinstance(self.norm, nn.BatchNorm1d):
            scaled = weights["projection.weight"] / (self.state_dict()["norm.running_var"] + self.norm.eps).sqrt()
            weights["projection.weight"] = scaled
            weights["projection.bias"] = weights["projection.bias"] - scaled @ self.state_dict()["norm.running_mean"]
        return weights

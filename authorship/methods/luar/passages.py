"""What the encoder computes for each passage of a text: its embedding, and the activity of its feed-forward units.

A unit responds to some kind of word in some kind of context, so the thousands of them describe a passage in more
detail than the embedding does, and in genres that the encoder was not trained on too.
"""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from authorship import distributed
from authorship.errors import ModelError
from authorship.methods.hardware import Precision, autocast
from authorship.methods.luar.encoder import Encoder
from authorship.methods.luar.excerpts import pack
from authorship.methods.scorer import blocks
from authorship.progress import progress

PASSAGE_LENGTH = 500  # characters
PASSAGES_AT_ONCE = 256
CACHE_BYTES = 2**29  # with a base-size backbone, about 10 million characters


@dataclass(frozen=True)
class Features:
    """Each has a row for each passage."""

    peaks: np.ndarray  # the highest activation of each unit of the first layer, which tells what occurs
    rates: np.ndarray  # the square root of the mean activation of each unit of the last layer
    means: np.ndarray  # the mean of the backbone's output, which the encoder pools


class PassageEncoder:
    """Reads all tokens of passages, in excerpts of the length that the model was trained on.

    Args:
        encoder: The model.
        backbone: The copy of its backbone that is run.
        precision: The backbone's.

    Attributes:
        episode: The most passages to pool into one embedding.
    """

    def __init__(self, encoder: Encoder, backbone: Any, precision: Precision) -> None:
        self._encoder, self._backbone, self._precision = encoder, backbone, precision
        self.episode = encoder.excerpts.at_most or encoder.excerpts.at_least
        self._device = encoder.projection.weight.device
        # Whatever the architecture calls them, the units' activations go into the linear layers that narrow.
        narrowing = [
            (name, layer.in_features)
            for name, layer in encoder.backbone.named_modules()
            if isinstance(layer, nn.Linear) and layer.in_features > layer.out_features
        ]
        recorded = narrowing[:1] + narrowing[-1:]
        self._recorded = {name for name, _ in recorded}
        self._widths = [width for _, width in recorded] or [encoder.backbone.config.hidden_size] * 2
        self._cache: OrderedDict[str, np.ndarray] = OrderedDict()

    def features(self, texts: Sequence[str]) -> Features:
        """Only the passages that are not in the cache are read, each by one rank."""
        found = {text: self._cache.pop(text) for text in dict.fromkeys(texts) if text in self._cache}
        if missing := [text for text in dict.fromkeys(texts) if text not in found]:
            world = distributed.current()
            world.require_same(missing, "the texts to embed")
            rows = world.map(self._read, missing)
            if not np.isfinite(rows).all():
                raise ModelError("The luar model gave activations that are not finite. Use another checkpoint.")
            found |= {text: row.copy() for text, row in zip(missing, rows, strict=True)}  # a view would keep all rows
        self._cache.update(found)
        rows = np.stack([found[text] for text in texts])
        while len(self._cache) * rows[0].nbytes > CACHE_BYTES:
            self._cache.popitem(last=False)
        return Features(*np.split(rows, np.cumsum(self._widths), axis=1))

    @torch.inference_mode()
    def embeddings(self, means: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
        """The embeddings of episodes, each of which has the next `size` of the passages with these `means`."""
        present = torch.arange(max(sizes)) < torch.tensor(sizes)[:, None]
        slots = torch.zeros(*present.shape, means.shape[1])
        slots[present] = torch.from_numpy(means)
        pooled = self._encoder.pooling(slots.to(self._device), present.to(self._device))
        return self._encoder.project(pooled).cpu().numpy()

    def _read(self, texts: Sequence[str]) -> np.ndarray:
        groups = blocks(texts, PASSAGES_AT_ONCE)
        return np.vstack([self._read_group(group) for group in progress(groups, "Embedding", disable=len(groups) < 2)])

    def _read_group(self, texts: Sequence[str]) -> np.ndarray:
        tokenizer = self._encoder.tokenizer
        tokens, length = tokenizer.encode(texts), self._encoder.excerpts.text_tokens(tokenizer)
        documents = [tokens.ids[tokens.span(n)] for n in range(len(texts))]
        packed = pack([np.array_split(ids, max(1, -(-len(ids) // length))) for ids in documents], tokenizer)
        chunks = self._encoder.chunks(packed.to(self._device))
        with torch.inference_mode(), autocast(self._device, self._precision):
            peaks, sums, outputs = (torch.cat(own).cpu() for own in zip(*(self._run(*c) for c in chunks), strict=True))
        lengths, rows = torch.from_numpy(packed.lengths), []
        for slots, present in zip(packed.slots, packed.present, strict=True):
            own = slots[present]
            count = lengths[own].sum()
            rows.append(torch.cat([peaks[own].amax(0), (sums[own].sum(0) / count).sqrt(), outputs[own].sum(0) / count]))
        return torch.stack(rows).numpy()

    def _run(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each excerpt: the first layer's peaks, and the sums of the last layer's activations and of the output."""
        with self._recording() as activations:
            output = self._backbone(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        # A convolutional backbone has no such layers, and its output is its units' activations.
        first, last = (activations[n] if activations else output for n in (0, -1))
        first, last = (own[:, : ids.shape[1]].relu().mul_(mask[..., None]) for own in (first, last))
        return first.amax(1).float(), last.sum(1).float(), (output.float() * mask[..., None]).sum(1)

    @contextmanager
    def _recording(self) -> Iterator[list[Tensor]]:
        activations: list[Tensor] = []
        with ExitStack() as hooks:
            for name in self._recorded:
                layer = self._backbone.get_submodule(name)
                hooks.enter_context(layer.register_forward_pre_hook(lambda _, inputs: activations.append(inputs[0])))
            yield activations

"""How much of a set of texts the encoder reads, and how excerpts are packed for the backbone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from authorship.data.episodes import Episode
from authorship.documents import Texts
from authorship.errors import ConfigError, DataError, at_least
from authorship.methods.luar.selection import select_excerpts, select_texts
from authorship.methods.luar.tokenizer import ExcerptTokenizer

SLOTS_PER_GROUP = 4096


@dataclass(frozen=True)
class Excerpts:
    """How much of the texts the encoder reads.

    Args:
        tokens: The length of an excerpt, special tokens included.
        at_least: At test time each document gives its first excerpt. Later ones are added to reach this many.
        at_most: With more documents than this, evenly spaced ones are read at test time. null reads them all.
        averaged: At test time, up to this many consecutive excerpts of a document are averaged and count as one.

    Raises:
        ConfigError: A number is too low, or `at_most` is below `at_least`.

    Example:
        >>> Excerpts(tokens=64, at_most=None).at_least
        16
    """

    tokens: int = 32
    at_least: int = 16
    at_most: int | None = 16
    averaged: int = 1

    def __post_init__(self) -> None:
        at_least(4, "excerpts.tokens", self.tokens)
        at_least(1, "excerpts.at_least", self.at_least)
        at_least(1, "excerpts.averaged", self.averaged)
        if self.at_most is not None and self.at_most < self.at_least:
            raise ConfigError(f"excerpts.at_most is {self.at_most}, below excerpts.at_least. Change one of them.")

    def text_tokens(self, tokenizer: ExcerptTokenizer) -> int:
        return self.tokens - len(tokenizer.prefix) - len(tokenizer.suffix)

    def of(self, texts: Texts, tokenizer: ExcerptTokenizer) -> Episode:
        """Each entry is an excerpt or, if `averaged` is above 1, `[excerpts to average, tokens]`."""
        if not texts:
            raise DataError("A set of texts is empty, so it has no embedding. Give it at least one document.")
        chosen = select_texts(texts, self.at_most)
        tokens = tokenizer.encode([document.text for document in chosen])
        documents = [tokens.ids[tokens.span(n)] for n in range(len(chosen))]
        entries = select_excerpts(documents, self.text_tokens(tokenizer), self.at_least, self.averaged)
        return [entry if self.averaged > 1 else entry[0] for entry in entries]


@dataclass
class Packed:
    """Episodes whose excerpts are sorted by length, so that a chunk of them holds next to no padding."""

    ids: Tensor  # [excerpts, tokens], longest first
    lengths: np.ndarray
    slots: Tensor  # [episodes, most excerpts]: rows of `ids`, once those that count as one are averaged
    present: Tensor  # which slots hold an excerpt
    mask: Tensor  # which of `ids` are no padding
    starts: Tensor  # the first of each run of rows that count as one

    def to(self, device: torch.device) -> "Packed":
        def moved(tensor: Tensor) -> Tensor:
            if device.type == "cuda" and tensor.is_cpu:  # only a copy from pinned memory is asynchronous
                return tensor.pin_memory().to(device, non_blocking=True)
            return tensor.to(device)

        return Packed(moved(self.ids), self.lengths, *map(moved, (self.slots, self.present, self.mask, self.starts)))

    def by_slot(self, vectors: Tensor) -> Tensor:
        """From one vector for each row of `ids` to `[episodes, slots, width]`."""
        if len(self.starts) < len(vectors):
            rows = torch.arange(len(vectors), device=vectors.device)
            vectors = torch.nn.functional.embedding_bag(rows, vectors, self.starts, mode="mean")
        return vectors[self.slots]

    def chunks(self, tokens: int, padding: int | None = None) -> Iterator[tuple[Tensor, Tensor]]:
        """Ids and masks, about `tokens` at a time, or fewer where more than `padding` of them would be padding."""
        start = 0
        while start < len(self.ids):
            width = self.lengths[start]
            end = start + max(1, tokens // width)
            if padding is not None:
                end = start + int(np.count_nonzero(np.cumsum(width - self.lengths[start:end]) <= padding))
            yield self.ids[start:end, :width], self.mask[start:end, :width]
            start = end


def pack(episodes: Sequence[Episode], tokenizer: ExcerptTokenizer) -> Packed:
    entries = [np.atleast_2d(entry) for episode in episodes for entry in episode]
    order = np.argsort([-entry.shape[1] for entry in entries], kind="stable")
    excerpts = [[*tokenizer.prefix, *ids, *tokenizer.suffix] for n in order for ids in entries[n].tolist()]
    lengths = np.array([len(excerpt) for excerpt in excerpts])
    ids = np.full((len(excerpts), lengths.max()), tokenizer.pad_id)
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids[mask] = list(chain.from_iterable(excerpts))
    counts = np.array([len(episode) for episode in episodes])
    present = np.arange(counts.max()) < counts[:, None]
    slots = np.zeros(present.shape, np.int64)
    slots[present] = np.argsort(order)
    starts = np.cumsum([0, *(len(entries[n]) for n in order[:-1])])
    return Packed(torch.from_numpy(ids), lengths, *map(torch.from_numpy, (slots, present, mask, starts)))


def pack_in_groups(episodes: Iterable[Episode], tokenizer: ExcerptTokenizer) -> Iterator[Packed]:
    """Consecutive groups of episodes, each of bounded size."""
    group: list[Episode] = []
    widest = 0
    for episode in episodes:
        if group and (len(group) + 1) * max(widest, len(episode)) > SLOTS_PER_GROUP:
            yield pack(group, tokenizer)
            group, widest = [], 0
        group.append(episode)
        widest = max(widest, len(episode))
    if group:
        yield pack(group, tokenizer)

"""The tokens that a batch's prompts start with, read once."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache

from authorship.methods.llm.causal import Tokens


class Prefix:
    """The key-value cache of a common prefix, of which each row gets a copy. This suits any model and device."""

    def __init__(self, network: Any, prompts: Sequence[Tokens]) -> None:
        self.network = network
        tokens = common_start(prompts)
        self.length, self.cache = len(tokens), DynamicCache(config=network.config)
        if tokens:
            self.logits_after(torch.tensor([tokens]), self.cache, logits_to_keep=1)

    def cache_for(self, rows: int) -> Any:
        """Return a new cache for a batch of `rows`, since a forward pass changes its cache in place."""
        cache = copy.deepcopy(self.cache)
        cache.reorder_cache(torch.zeros(rows, dtype=torch.long))
        return cache

    def logits_after(self, ids: torch.Tensor, cache: Any, **options: Any) -> torch.Tensor:
        """Read `ids`, which follow whatever `cache` has seen."""
        return self.network(input_ids=ids.to(self.network.device), cache=cache, use_cache=True, **options).logits


def common_start(prompts: Sequence[Tokens]) -> Tokens:
    """The common prefix, without any prompt's last token, whose logits are needed. Empty for a single prompt."""
    first, last = min(prompts), max(prompts)
    longest = min(map(len, prompts)) - 1 if len(prompts) > 1 else 0
    return first[: next((n for n in range(longest) if first[n] != last[n]), longest)]

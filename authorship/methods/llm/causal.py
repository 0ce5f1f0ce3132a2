"""A Hugging Face causal model, whose weights are read only when the cache lacks an answer."""

import math
from functools import cached_property
from inspect import signature
from pathlib import Path
from typing import Any, Literal

import torch
from transformers import AutoConfig, AutoModelForCausalLM

from authorship.errors import ConfigError, ModelError, one_of
from authorship.methods.cpu_layers import CALIBRATION_TEXT, is_x86, pack_linear_layers, quantize_linear_layers
from authorship.methods.hardware import best_device, best_precision
from authorship.methods.pretrained import load_tokenizer, loading, model_file

Dtype = Literal["auto", "float32", "bfloat16"]
ScoringDtype = Literal[Dtype, "int8"]  # in decoding, int8 saves no time and changes most replies
Tokens = list[int]

# Their attention is plain softmax(q k) v, and they only call their linear layers, so both can be swapped on a CPU.
PLAIN_MODELS = ("llama", "mistral", "qwen2", "qwen3")
FLOAT32_MODELS = ("gpt_neox",)  # bfloat16 moves Pythia's log-probabilities by whole nats


class CausalModel:
    def __init__(self, name: str, dtype: ScoringDtype = "auto") -> None:
        one_of(ScoringDtype, "dtype", dtype)
        self.name = name
        self.device = best_device()
        with loading(name):
            self.revision = _revision(name)
            self.config = AutoConfig.from_pretrained(name, trust_remote_code=False).get_text_config()
        if dtype == "int8" and self.config.model_type not in PLAIN_MODELS:
            raise ConfigError(
                f"int8 suits only models of the types {', '.join(PLAIN_MODELS)}, and {name} is of the type "
                f"{self.config.model_type}. Use auto in its place."
            )
        if dtype == "int8" and not is_x86(self.device):  # now, since the weights are read only after all rewriting
            raise ConfigError(f"int8 needs an x86 CPU with AVX2, and {name} runs on another device. Use auto instead.")
        is_narrow = best_precision(self.device) == "bf16-mixed" and self.config.model_type not in FLOAT32_MODELS
        self.dtype = ("bfloat16" if is_narrow else "float32") if dtype == "auto" else dtype
        self.identity = [self.revision, self.dtype]
        self.tokenizer = load_tokenizer(name)
        self.displaces: CausalModel | None = None  # a model that leaves the device when this one is loaded

    @cached_property
    def network(self) -> Any:
        if self.displaces:
            self.displaces.release()
        dtype = torch.bfloat16 if self.dtype == "bfloat16" else torch.float32
        with loading(self.name):
            network, report = AutoModelForCausalLM.from_pretrained(
                self.name, dtype=dtype, trust_remote_code=False, output_loading_info=True
            )
        # BERT's layers look ahead unless they are decoders. GPT-NeoX's config has that flag too, and nothing reads it.
        if report["missing_keys"] or not all(getattr(layer, "is_decoder", True) for layer in network.modules()):
            raise ModelError(f"{self.name} is not a complete causal language model. Name one that generates text.")
        if "cache" not in signature(network.forward).parameters:  # it would ignore the prompt's shared start
            raise ModelError(
                f"{self.name} cannot continue from a key-value cache. Name a transformer decoder that can."
            )
        if network.config.model_type == "llama":  # one that came from Mistral may name a window, which only caches obey
            network.config.sliding_window = None
        network.requires_grad_(False).to(self.device)
        if self.dtype == "int8":
            sample = torch.tensor([self.encode(CALIBRATION_TEXT, special_tokens=True)])
            quantize_linear_layers(network, lambda: network(input_ids=sample, use_cache=False))
        elif self.config.model_type in PLAIN_MODELS:
            pack_linear_layers(network, network.dtype)
        return network

    def release(self) -> None:
        """Free the weights, so that two large models can take turns on one GPU."""
        self.__dict__.pop("network", None)

    def encode(self, text: str, special_tokens: bool = False) -> Tokens:
        """Tokenize `text`, adding BOS and the like if `special_tokens`. Special tokens written in it stay text."""
        return self.tokenizer(text, add_special_tokens=special_tokens, verbose=False).input_ids

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each token of `encode(text)` starts and ends in the text."""
        return self.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False).offset_mapping

    def require_room(self, tokens: int, most: float = math.inf) -> None:
        if tokens > (most := min(most, getattr(self.config, "max_position_embeddings", tokens))):
            raise ConfigError(
                f"{self.name} reads at most {most:,} tokens, and a prompt with its answer takes {tokens:,}. "
                "Lower the method's max_tokens, or use a model with a longer context."
            )


def longest_in_parts(config: Any) -> float:
    """The most tokens that can be read in several passes, or beside other rows, with the result of one pass alone.

    LongRoPE, as in Phi-3, rotates all of a pass's tokens differently once one of them lies beyond this length.
    """
    rope = getattr(config, "rope_parameters", None) or {}
    return rope["original_max_position_embeddings"] if rope.get("rope_type") == "longrope" else math.inf


def require_finite_logits(network: Any, values: torch.Tensor) -> None:
    if not values.isfinite().all():
        raise ModelError(f"{network.name_or_path} gave logits that are not finite. Use float32 or another model.")


def _revision(name: str) -> list[Any]:
    """A cache key that changes whenever the weights or the tokenizer do."""
    folder = model_file(name, "config.json").parent
    if not Path(name).is_dir():
        return [name, folder.name]  # the Hub's snapshots are named by commit
    files = sorted(path for path in folder.resolve().iterdir() if path.is_file())
    return [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]

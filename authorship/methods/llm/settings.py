"""Which language model a method asks, and where it runs."""

import os
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

from authorship.errors import ConfigError, at_least
from authorship.methods.llm.causal import Dtype
from authorship.methods.llm.chat import Chat
from authorship.methods.llm.client import KEY_VARIABLE
from authorship.methods.llm.local import LocalChat
from authorship.methods.llm.server import ServerChat

TRUSTED_VARIABLE = "AUTHORSHIP_TRUSTED_SERVER"


@dataclass(frozen=True)
class InstructionModel:
    """An instruction model, on this machine or behind a server.

    Args:
        model: A Hugging Face instruction model, by Hub id or folder; with a server, the name that it serves.
        server: An OpenAI-compatible address, such as http://127.0.0.1:8000/v1. The texts are sent to it. Its key is
            read from AUTHORSHIP_API_KEY.
        concurrency: The most requests under way at the server.
        timeout: Seconds to wait for a whole reply.
        retries: How often to repeat a request after a timeout, a lost connection, 429 or 5xx.
        dtype: Of a local model; by default bfloat16 where the hardware has it.
        batch_tokens: The most tokens, of prompts and replies, that a local model holds at once.
    """

    model: str = "HuggingFaceTB/SmolLM2-360M-Instruct"
    server: str | None = None
    concurrency: int = 8
    timeout: float = 120.0
    retries: int = 4
    dtype: Dtype = "auto"
    batch_tokens: int = 32768

    def __post_init__(self) -> None:
        for name, least in {"concurrency": 1, "timeout": 0.01, "retries": 0, "batch_tokens": 1}.items():
            at_least(least, f"The instruction model's {name}", getattr(self, name))
        if self.server is not None:
            _require_address(self.server)

    @classmethod
    def from_saved(cls, settings: dict[str, Any]) -> Self:
        saved = cls(**settings)
        if saved.server is not None:
            _require_trusted(saved.server)
        return saved

    def open(self) -> Chat:
        if self.server is None:
            return LocalChat(self.model, self.dtype, self.batch_tokens)
        return ServerChat(self.server, self.model, self.concurrency, self.timeout, self.retries)


@dataclass(frozen=True)
class ScoringServer:
    """A completions server that returns the log-probabilities of a prompt, as vLLM does.

    Args:
        address: Such as http://127.0.0.1:8000/v1. The texts are sent to it. Its key is read from AUTHORSHIP_API_KEY.
        model: The name that it serves the model under, where that is not the model's own.
        concurrency: The most requests under way at the server.
        timeout: Seconds to wait for a whole reply.
        retries: How often to repeat a request after a timeout, a lost connection, 429 or 5xx.
    """

    address: str
    model: str | None = None
    concurrency: int = 8
    timeout: float = 120.0
    retries: int = 4

    def __post_init__(self) -> None:
        for name, least in {"concurrency": 1, "timeout": 0.01, "retries": 0}.items():
            at_least(least, f"The scoring server's {name}", getattr(self, name))
        _require_address(self.address)

    @classmethod
    def from_saved(cls, settings: dict[str, Any]) -> Self:
        saved = cls(**settings)
        _require_trusted(saved.address)
        return saved


def _require_address(address: str) -> None:
    if set(address) & set("@?#"):
        raise ConfigError(f"A server's address is stored, so it may hold no login or query. Use {KEY_VARIABLE}.")
    if urlsplit(address).scheme not in ("http", "https"):
        raise ConfigError(f"The server {address!r} is no address. Write it as http://127.0.0.1:8000/v1.")


def _require_trusted(address: str) -> None:
    """A saved model may come from anyone, so the user must allow its servers."""
    if address not in os.environ.get(TRUSTED_VARIABLE, "").split():
        raise ConfigError(
            f"The saved model sends texts to {address}. To allow that, set {TRUSTED_VARIABLE} to this address, or to "
            "several with spaces between them."
        )

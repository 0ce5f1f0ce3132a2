"""A prompt whose reply is being decoded."""

from collections.abc import Collection
from dataclasses import dataclass, field

from authorship.methods.llm.causal import Tokens

LONGEST_MATCH = 12
LONGEST_DRAFT = 16
DOUBT = 2  # a rewrite that has copied n tokens copies one more with a chance of about n / (n + DOUBT)


@dataclass
class Row:
    """A prompt and, as decoding goes on, its reply.

    With `no_repeat_ngram_size`, the reply repeats no n-gram of that size from `source` or from itself.
    """

    prompt: Tokens
    max_tokens: int
    no_repeat_ngram_size: int | None = None
    source: Tokens = field(default_factory=list)
    reply: Tokens = field(default_factory=list)
    stopped: bool = False  # by itself, and not at `max_tokens`

    @property
    def done(self) -> bool:
        return self.stopped or len(self.reply) >= self.max_tokens

    def token_at(self, position: int) -> int:
        if position < len(self.prompt):
            return self.prompt[position]
        return 0 if self.done else self.reply[-1]

    def append(self, token: int, stops: Collection[int]) -> None:
        self.stopped = token in stops
        if not self.stopped:
            self.reply.append(token)

    def forbidden(self) -> Tokens:
        if self.no_repeat_ngram_size is None or len(self.reply) < self.no_repeat_ngram_size - 1:
            return []
        size, seen = self.no_repeat_ngram_size - 1, self.source + self.reply
        start = self.reply[-size:]
        return [seen[n + size] for n in range(len(seen) - size) if seen[n : n + size] == start]

    def draft(self, least_chance: float) -> Tokens:
        """Guess the next tokens from where the reply's end stood before (prompt lookup), while all are likely right."""
        seen = self.source + self.reply
        starts = [n + 1 for n, token in enumerate(seen[:-1]) if token == seen[-1]]
        matched, start = max(((_matching_before(seen, n), -n) for n in starts), default=(0, 0))
        room = min(LONGEST_DRAFT, self.max_tokens - len(self.reply) - 1)
        if self.no_repeat_ngram_size:
            room = min(room, self.no_repeat_ngram_size - 1 - matched)
        guess, chance = [], 1.0
        for copied, token in enumerate(seen[-start:][: max(0, room)] if matched else (), matched):
            chance *= copied / (copied + DOUBT)
            if chance < least_chance:
                break
            guess.append(token)
        return guess


def _matching_before(tokens: Tokens, end: int) -> int:
    """How many of the last tokens also stand before `end`."""
    most = min(end, LONGEST_MATCH)
    return next((n for n in range(most) if tokens[end - 1 - n] != tokens[-1 - n]), most)

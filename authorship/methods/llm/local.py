"""An instruction model on this machine."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

import torch

from authorship.errors import ModelError, one_of
from authorship.methods.llm.causal import CausalModel, Dtype, Tokens, longest_in_parts
from authorship.methods.llm.chat import Chat, Finished, Messages, Request, with_roles
from authorship.methods.llm.generation import generate
from authorship.methods.llm.likelihood import Completion, log_probabilities
from authorship.methods.llm.rows import Row
from authorship.methods.llm.thinking import closing_for, without_thinking
from authorship.methods.pretrained import loading

# By attempt. Greedy decoding would give the same reply again, so later attempts may not copy n-grams of this size.
NO_REPEAT_NGRAM_SIZES = (None, 5, 3, 2)
SLOT = re.compile("\ue000(\\d+)\ue000")  # holds a message's place in the template
TODAY = datetime(2024, 7, 26)  # for templates that print the date, so that a prompt is the same on every day


class LocalChat(Chat):
    is_deterministic = True

    def __init__(self, name: str, dtype: Dtype, batch_tokens: int) -> None:
        one_of(Dtype, "The instruction model's dtype", dtype)
        self.model = CausalModel(name, dtype)
        self.batch_tokens = batch_tokens
        self.identity = [*self.model.identity, NO_REPEAT_NGRAM_SIZES]
        tokenizer = self.model.tokenizer
        if not tokenizer.chat_template:
            raise ModelError(f"{name} has no chat template, so it is no instruction model. Name one that is.")
        self._control = {token.content: n for n, token in tokenizer.added_tokens_decoder.items() if token.special}
        names = sorted(self._control, key=len, reverse=True)
        self._at_control = re.compile(f"({'|'.join(map(re.escape, names)) or '(?!)'})")
        if closing := closing_for(self._template(1)):
            self.identity.append(closing)

    def release(self) -> None:
        self.model.release()

    def take_turns_with(self, other: CausalModel) -> None:
        self.model.displaces = other

    def _template(self, messages: int) -> str:
        slots = with_roles([f"\ue000{n}\ue000" for n in range(messages)])
        with loading(self.model.name):
            source = _with_fixed_date(self.model.tokenizer.get_chat_template())
            return self.model.tokenizer.apply_chat_template(
                slots, chat_template=source, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )

    def prompt(self, messages: Messages) -> Tokens:
        """Apply the chat template. Its control tokens are found first, so that those in a message stay text."""
        template, tokens = self._template(len(messages)), []
        for piece in self._at_control.split(template + closing_for(template)):
            if piece in self._control:
                tokens.append(self._control[piece])
            else:
                tokens += self.model.encode(SLOT.sub(lambda slot: messages[int(slot[1])], piece))
        return tokens

    def _reply(self, requests: Sequence[Request]) -> Finished:
        rows = [self._row(request) for request in requests]
        network, tokenizer = self.model.network, self.model.tokenizer
        ends = network.generation_config.eos_token_id
        stops = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        by_history = defaultdict(list)
        for n, request in enumerate(requests):
            by_history[request.messages[:-1]].append(n)
        for group in by_history.values():
            for finished in generate(network, [rows[n] for n in group], stops, self.batch_tokens):
                done = {group[n]: rows[group[n]] for n in finished}
                yield {n: (self._answer(row, requests[n]), row.stopped) for n, row in done.items()}

    def _answer(self, row: Row, request: Request) -> str:
        return without_thinking(self.model.tokenizer.decode(row.reply, skip_special_tokens=True), request.messages[-1])

    def _row(self, request: Request) -> Row:
        prompt = self.prompt(request.messages)
        self.model.require_room(len(prompt) + request.max_tokens, longest_in_parts(self.model.config))
        ngram_size = NO_REPEAT_NGRAM_SIZES[min(request.attempt, len(NO_REPEAT_NGRAM_SIZES) - 1)]
        return Row(prompt, request.max_tokens, ngram_size, self.model.encode(request.messages[-1]))

    def _choose(self, questions: Sequence[Messages], options: Sequence[str]) -> Finished:
        answers = [self.model.encode(option) for option in options]
        for n, question in enumerate(questions):
            prompt = self.prompt(question)
            self.model.require_room(len(prompt) + max(map(len, answers)))
            found = log_probabilities(self.model.network, [Completion(prompt, a) for a in answers], self.batch_tokens)
            totals = torch.stack([tokens.sum() for tokens in found])
            yield {n: totals.double().softmax(0).tolist()}


def _with_fixed_date(template: str) -> str:
    """A macro hides transformers' `strftime_now`, since no function can be passed to a template."""
    if "strftime_now" not in template:
        return template
    filters = "".join(f" | replace('%{code}', '{TODAY.strftime('%' + code)}')" for code in "aAbBdHIjmMpSyY")
    spelt_out = "format | replace('%-d', '%d') | replace('%e', '%d') | replace('%F', '%Y-%m-%d')"
    return "{% macro strftime_now(format) %}{{ " + spelt_out + filters + " }}{% endmacro %}{{ '' }}" + template

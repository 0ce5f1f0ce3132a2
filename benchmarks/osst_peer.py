"""OSST's two steps as a careful user of transformers would write them: in batches that are sorted by length."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForCausalLM, LogitsProcessorList, StoppingCriteriaList

from authorship.methods.llm.causal import CausalModel, Dtype
from authorship.methods.llm.chat import Finished, Request
from authorship.methods.llm.local import LocalChat
from authorship.methods.llm.rows import Row
from authorship.methods.osst.transfer import Transfer, prompt_and_answer

REWRITTEN_TOKENS = 2560  # a batch's rows times their longest limit: about 40 short texts, or 5 long ones
SCORED_TOKENS = 1536  # with padding

T = TypeVar("T")


class GeneratingChat(LocalChat):
    """The product's prompts, answered by `generate`."""

    def __init__(self, name: str, dtype: Dtype) -> None:
        super().__init__(name, dtype, batch_tokens=1)
        self.network = _load(self.model)

    def release(self) -> None:
        del self.network

    def _reply(self, requests: Sequence[Request]) -> Finished:
        rows, stop = [self._row(request) for request in requests], self.model.tokenizer.eos_token_id
        for numbers in _batches({n: row.max_tokens for n, row in enumerate(rows)}, REWRITTEN_TOKENS):
            _generate(self.network, [rows[n] for n in numbers], stop)
            yield {n: (self._answer(rows[n], requests[n]), rows[n].stopped) for n in numbers}


def _generate(network: Any, rows: list[Row], stop: int) -> None:
    """Each row has its own limit, and a retry may not repeat its own text, which `generate` has no options for."""
    prompts = [torch.tensor(row.prompt, device=network.device) for row in rows]
    ids = pad_sequence(prompts, batch_first=True, padding_value=stop, padding_side="left")
    mask = pad_sequence([torch.ones_like(prompt) for prompt in prompts], batch_first=True, padding_side="left")

    def forbid(ids: Tensor, logits: Tensor) -> Tensor:
        for row, values in zip(rows, logits, strict=True):
            values[row.forbidden()] = -torch.inf
        return logits

    def record(ids: Tensor, logits: Any, **options: Any) -> Tensor:
        for row, token in zip(rows, ids[:, -1].tolist(), strict=True):
            if not row.done:
                row.append(token, [stop])
        return torch.tensor([row.done for row in rows], device=ids.device)

    network.generate(
        ids,
        attention_mask=mask,
        do_sample=False,
        max_new_tokens=max(row.max_tokens for row in rows),
        pad_token_id=stop,
        logits_processor=LogitsProcessorList([forbid]),
        stopping_criteria=StoppingCriteriaList([record]),
    )


@torch.inference_mode()
def mean_log_probabilities(model: CausalModel, transfers: Collection[Transfer]) -> dict[Transfer, float]:
    """Padding goes last, so the attention needs no mask, and only the targets' tokens get logits."""
    network, tokens, means = _load(model), {}, {}
    for transfer in transfers:
        prompt, answer = prompt_and_answer(*transfer)
        tokens[transfer] = model.encode(prompt, special_tokens=True), model.encode(answer)
    for together in _batches({transfer: len(p) + len(a) for transfer, (p, a) in tokens.items()}, SCORED_TOKENS):
        batch = {transfer: tokens[transfer] for transfer in together}
        ids = pad_sequence([torch.tensor(p + a) for p, a in batch.values()], batch_first=True).to(network.device)
        states = network.base_model(input_ids=ids[:, :-1], use_cache=False).last_hidden_state
        scored = [row[len(p) - 1 : len(p) + len(a) - 1] for row, (p, a) in zip(states, batch.values(), strict=True)]
        logits = network.get_output_embeddings()(torch.cat(scored)).split(list(map(len, scored)))
        for (transfer, (_, wanted)), own in zip(batch.items(), logits, strict=True):
            loss = torch.nn.functional.cross_entropy(own.float(), torch.tensor(wanted, device=own.device))
            means[transfer] = -loss.item()
    return means


def _batches(lengths: Mapping[T, int], budget: int) -> Iterator[list[T]]:
    batch: list[T] = []
    for row in sorted(lengths, key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[row] > budget:
            yield batch
            batch = []
        batch.append(row)
    yield batch


def _load(model: CausalModel) -> Any:
    return AutoModelForCausalLM.from_pretrained(model.name, dtype=getattr(torch, model.dtype)).to(model.device)

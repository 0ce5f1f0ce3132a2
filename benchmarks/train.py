"""Training steps with dropout and AdamW, in each contender's own trainer. Making the batches is not timed.

The peer has no episodes, so it learns from the same excerpts as pairs. A step on one-word texts warms each trainer up.
"""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from importlib.util import find_spec
from typing import Any

import torch
from datasets import Dataset
from lightning import Trainer
from lightning.pytorch.callbacks import LambdaCallback
from sentence_transformers import DefaultBatchSampler, SentenceTransformerTrainer, SentenceTransformerTrainingArguments
from sentence_transformers.sentence_transformer.losses import (
    CachedMultipleNegativesRankingLoss,
    MultipleNegativesRankingLoss,
)
from torch.utils.data import DataLoader, SequentialSampler
from transformers import PrinterCallback, TrainerCallback

from authorship import LuarModule
from authorship.documents import Document, Texts
from authorship.messages import own_messages_only
from authorship.methods.hardware import Precision, autocast, best_device, best_dtype, best_precision
from authorship.methods.luar.excerpts import Excerpts, Packed, pack
from authorship.methods.luar.module import TrainingBatch
from authorship.methods.pretrained import load_tokenizer
from benchmarks import inputs, plain
from benchmarks.embed import (
    DOCUMENTS,
    ON_CPU,
    TOKENS,
    describe_library,
    full_sets,
    load_library,
    operations_a_token,
    padded,
    texts_of,
)
from benchmarks.timing import Clocks, peak_operations_a_second

EPISODES = 16 if ON_CPU else 128
STEPS = 1 if ON_CPU else 7
CHECKED_EPISODES = 4  # on which the losses are compared
PEER_MINI_BATCH = 32 if ON_CPU else 512
LEARNING_RATE, WEIGHT_DECAY = 2e-5, 0.01

Batches = Sequence[Sequence[Texts]]


class StepClock(TrainerCallback):
    """Adds up the seconds of one trainer's steps after its first."""

    def __init__(self, clocks: Clocks, name: str) -> None:
        self._clocks, self._name, self._is_warm, self._running = clocks, name, False, ExitStack()

    def on_step_begin(self, *_: Any, **__: Any) -> None:
        self._running.enter_context(self._clocks.running(self._name if self._is_warm else "warming up"))

    def on_step_end(self, *_: Any, **__: Any) -> None:
        self._running.close()
        self._is_warm = True


def train_plainly(backbone: str, batches: Batches, clock: StepClock) -> None:
    module, tokenizer = LuarModule(backbone).to(best_device()), load_tokenizer(backbone)
    optimizer = torch.optim.AdamW(module.parameters(), LEARNING_RATE)
    for number, sets in enumerate(batches):
        ids, mask = (part[..., : TOKENS if number else 3] for part in padded(tokenizer, sets))
        clock.on_step_begin()
        optimizer.zero_grad()
        _plain_loss(module, ids, mask).backward()
        optimizer.step()
        clock.on_step_end()


@own_messages_only()
def train_ours(backbone: str, batches: Batches, clock: StepClock, precision: Precision, **options: Any) -> None:
    module = LuarModule(backbone, learning_rate=LEARNING_RATE, weight_decay=WEIGHT_DECAY, **options)
    trainer = Trainer(
        devices=1,
        precision=best_precision(best_device()) if precision == "auto" else precision,  # type: ignore[arg-type]
        max_steps=len(batches),
        limit_val_batches=0,
        callbacks=LambdaCallback(on_train_batch_start=clock.on_step_begin, on_train_batch_end=clock.on_step_end),
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    made: Any = [_batch(module, sets) for sets in batches]
    trainer.fit(module, DataLoader(made, batch_size=None), val_dataloaders=[])


def train_peer(backbone: str, batches: Batches, clock: StepClock, precision: Precision, cached: bool = True) -> None:
    library, dtype = load_library(backbone), best_dtype(best_device(), precision)
    anchors, positives = zip(*(pair for sets in batches for pair in _pairs(library, sets)), strict=True)
    with tempfile.TemporaryDirectory() as folder:
        arguments = SentenceTransformerTrainingArguments(
            folder,
            max_steps=len(batches),
            per_device_train_batch_size=len(anchors) // len(batches),
            batch_sampler=_in_order,
            optim="adamw_torch_fused",
            learning_rate=LEARNING_RATE,
            weight_decay=WEIGHT_DECAY,
            max_grad_norm=0,
            bf16=dtype == torch.bfloat16,
            fp16=dtype == torch.float16,
            use_cpu=ON_CPU,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        data = Dataset.from_dict({"anchor": anchors, "positive": positives})
        trainer = SentenceTransformerTrainer(
            library, arguments, data, loss=_peer_loss(library, cached), callbacks=[clock]
        )
        trainer.remove_callback(PrinterCallback)
        trainer.train()


def measure() -> dict[str, Any]:
    if not find_spec("accelerate"):
        raise SystemExit("The peer's trainer needs accelerate, which is missing. Run make bench.")
    backbone, dtype = inputs.model(inputs.ENCODER), best_dtype(best_device(), "auto")
    sets, clocks = full_sets(STEPS * EPISODES), Clocks()
    batches: Batches = [[(Document("Yes"),) * DOCUMENTS] * EPISODES, *(sets[n::STEPS] for n in range(STEPS))]
    train_ours(backbone, batches, StepClock(clocks, "default"), "auto")
    train_peer(backbone, batches, StepClock(clocks, "peer"), "auto")
    train_ours(backbone, batches, StepClock(clocks, "least memory"), "auto", activation_memory=0)
    train_peer(backbone, batches, StepClock(clocks, "peer uncached"), "auto", cached=False)
    train_plainly(backbone, batches, StepClock(clocks, "plain"))
    if dtype != torch.float32:
        train_ours(backbone, batches, StepClock(clocks, "float32"), "32-true")
        train_peer(backbone, batches, StepClock(clocks, "peer float32"), "32-true")

    seconds = {"float32": clocks.seconds["default"], "peer float32": clocks.seconds["peer"]} | clocks.seconds
    module, peak = LuarModule(backbone).eval().to(best_device()), peak_operations_a_second(dtype)
    losses = _losses_without_dropout(module, backbone, sets[:CHECKED_EPISODES])
    tokens = padded(load_tokenizer(backbone), sets)[1].sum().item()
    operations = 3 * tokens * operations_a_token(module.encoder)  # a backward pass counts twice
    return inputs.describe(inputs.ENCODER) | {
        "peer": f"{describe_library()}, CachedMultipleNegativesRankingLoss",
        "speedup_over_peer": seconds["peer"] / seconds["default"],
        "speedup_over_peer_float32": seconds["peer float32"] / seconds["float32"],
        "speedup_least_memory_over_peer": seconds["peer"] / seconds["least memory"],
        "speedup_over_uncached_peer": seconds["peer uncached"] / seconds["default"],
        "agreement": f"the peer's loss {losses['ours as pairs']:.4f} on our vectors against {losses['peer']:.4f}",
        "losses": losses,
        "speedup": seconds["plain"] / seconds["default"],
        "speedup_same_precision": seconds["plain"] / seconds["float32"],
        "share_of_peak": operations / seconds["default"] / peak,
        "max_error": abs(losses["float32"] - losses["plain"]),
        "max_error_default_precision": abs(losses["default"] - losses["plain"]),
        "excerpts_a_second": STEPS * EPISODES * DOCUMENTS / seconds["default"],
        "precision": str(dtype),
        "seconds": seconds,
        "peak_gflops": peak / 1e9,
    }


def _authors(episodes: int) -> torch.Tensor:
    return torch.arange(episodes, device=best_device()) // 2


def _packed(module: LuarModule, sets: Sequence[Texts]) -> Packed:
    first, tokenizer = Excerpts(TOKENS, at_least=1), module.encoder.tokenizer
    return pack([first.of(texts, tokenizer) for texts in sets], tokenizer).to(best_device())


def _batch(module: LuarModule, sets: Sequence[Texts]) -> TrainingBatch:
    return TrainingBatch(_packed(module, sets), _authors(len(sets)), seed=0)


def _plain_loss(module: LuarModule, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    embeddings = plain.luar_embed(module.encoder.backbone, module.encoder.projection, ids, mask)
    return plain.supcon_loss(embeddings, _authors(len(ids)))


def _pairs(library: Any, sets: Sequence[Texts]) -> list[list[str]]:
    """The longer text first, and sorted by the shorter, since the peer drops the padding that a mini-batch shares."""

    def length(text: str) -> int:
        return len(library.tokenizer(text, verbose=False).input_ids)

    pairs = (
        sorted(pair, key=length, reverse=True) for pair in zip(texts_of(sets[::2]), texts_of(sets[1::2]), strict=True)
    )
    return sorted(pairs, key=lambda pair: length(pair[1]))


def _in_order(dataset: Dataset, **options: Any) -> DefaultBatchSampler:
    return DefaultBatchSampler(SequentialSampler(dataset), **options)


def _peer_loss(library: Any, cached: bool) -> Any:
    if cached:
        return CachedMultipleNegativesRankingLoss(library, mini_batch_size=PEER_MINI_BATCH)
    return MultipleNegativesRankingLoss(library)


@torch.no_grad()
def _losses_without_dropout(module: LuarModule, backbone: str, sets: Sequence[Texts]) -> dict[str, float]:
    """Ours beside the plain one, and the peer's on its own vectors beside that on our backbone's."""
    library = load_library(backbone).eval()
    columns = list(map(list, zip(*_pairs(library, sets), strict=True)))
    features = [library.preprocess(column) for column in columns]
    features = [{key: own[key].to(best_device()) for key in ("input_ids", "attention_mask")} for own in features]
    vectors = [module.encoder.pooled(_packed(module, [(Document(text),) for text in column])) for column in columns]
    losses = {
        "plain": _plain_loss(module, *padded(load_tokenizer(backbone), sets)),
        "float32": module.batch_loss(_batch(module, sets)),
        "peer": _peer_loss(library, cached=True)(features, None),
        "ours as pairs": _peer_loss(library, cached=False).compute_loss_from_embeddings(vectors, None),
    }
    with autocast(best_device(), "auto"):
        losses["default"] = module.batch_loss(_batch(module, sets))
    return {name: loss.item() for name, loss in losses.items()}

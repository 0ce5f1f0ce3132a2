"""Training the encoder with Lightning."""

import logging
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from authorship.data.episodes import Batches, EpisodeSampler
from authorship.data.masking import Masking
from authorship.data.modules import TrainingData
from authorship.documents import RetrievalProblem
from authorship.errors import at_least
from authorship.methods.checkpoint import CHECKPOINT_KEY
from authorship.methods.cpu_layers import use_quick_dropout
from authorship.methods.limits import progress_of
from authorship.methods.luar.convolutional import ConvolutionalBackbone
from authorship.methods.luar.encoder import Encoder
from authorship.methods.luar.excerpts import Excerpts, Packed, pack, pack_in_groups
from authorship.methods.luar.export import checkpoint_entry, export, load_encoder
from authorship.methods.luar.loss import SupConLoss
from authorship.methods.luar.schedule import Schedule
from authorship.methods.luar.tokenizer import ExcerptTokenizer
from authorship.methods.pretrained import load_backbone, load_tokenizer
from authorship.methods.training import StepLoader, TrainableModule, answer_positions, retrieval_figures
from authorship.search import exact_ranks

TRIAL_EXCERPTS = 32

log = logging.getLogger(__name__)


@dataclass
class TrainingBatch:
    packed: Packed  # this rank's shard of the episodes
    authors: Tensor  # of all episodes
    seed: int


@dataclass
class ValidationSet:
    groups: list[Packed]  # this rank's shard of the queries, then the targets
    answers: np.ndarray


class LuarModule(TrainableModule):
    """LUAR's encoder with its contrastive training (Rivera-Soto et al., 2021). The defaults are the paper's.

    Args:
        backbone: A Hugging Face encoder, by Hub id or folder.
        layers: Keep only this many of its first layers.
        dimensions: The size of an embedding.
        excerpts: How much of the texts the encoder reads.
        pooling: A module that turns an episode's excerpt vectors into one; by default AttentionMaxPooling.
        batch_norm: Normalize before the projection, which speeds up a short run.
        loss: A module that scores a batch of embeddings; by default SupConLoss.
        sampler: What makes the episodes; by default EpisodeSampler.
        masking: Which training tokens are hidden.
        learning_rate: The backbone's.
        head_learning_rate: That of the pooling, projection and loss, where it differs.
        weight_decay: AdamW's.
        schedule: How the learning rates move.
        dropout: Whether the backbone's dropout is on in training.
        freeze_embeddings: Leave the backbone's token embeddings as they are.
        gradient_cache: Hold one chunk's activations at a time if the batch's exceed `activation_memory`, for a third
            more work. The gradient is the same.
        chunk_tokens: Tokens that pass through the backbone together; by default what suits the device.
        seed: Seeds the projection, the batches and the dropout.
        init: A saved LUAR model to fine-tune. It replaces the arguments from `backbone` to `batch_norm`.
        trust_code: Allow `init` to import the pooling class that it names.
        pooling_args: The arguments that made `pooling`, which a saved model needs to make it again.
        convolutions: Keep only the backbone's token embeddings, and follow them with convolutions of these widths.
        activation_memory: About how many GiB a batch's activations may take before `gradient_cache` applies.

    Raises:
        ConfigError: A setting is out of range.
        ModelError: The backbone or the `init` model cannot be loaded.

    Example:
        >>> module = LuarModule(layers=1)  # doctest: +SKIP
        >>> Trainer(max_steps=10).fit(module, open_training_data(DataSettings("sotu")))  # doctest: +SKIP
        >>> module.export("model")  # doctest: +SKIP
    """

    resume_arguments = ("chunk_tokens", "gradient_cache", "activation_memory")
    architecture_arguments = ("backbone", "layers", "convolutions", "dimensions", "excerpts", "pooling", "batch_norm")
    path_arguments = ("backbone",)

    def __init__(
        self,
        backbone: str = "sentence-transformers/all-distilroberta-v1",
        layers: int | None = None,
        dimensions: int = 512,
        excerpts: Excerpts = Excerpts(),
        pooling: nn.Module | None = None,
        batch_norm: bool = False,
        loss: nn.Module | None = None,
        sampler: EpisodeSampler | None = None,
        masking: Masking = Masking(),
        learning_rate: float = 2e-5,
        head_learning_rate: float | None = None,
        weight_decay: float = 0.01,
        schedule: Schedule = Schedule(),
        dropout: bool = True,
        freeze_embeddings: bool = False,
        gradient_cache: bool = True,
        chunk_tokens: int | None = None,
        seed: int = 0,
        init: str | None = None,
        trust_code: bool = False,
        pooling_args: dict[str, Any] | None = None,
        convolutions: list[int] | None = None,
        activation_memory: float = 4.0,
    ) -> None:
        super().__init__()
        at_least(1, "model.dimensions", dimensions)
        at_least(1, "model.chunk_tokens", chunk_tokens)
        at_least(0, "model.learning_rate", learning_rate)
        at_least(0, "model.head_learning_rate", head_learning_rate)
        at_least(0, "model.weight_decay", weight_decay)
        at_least(0, "model.activation_memory", activation_memory)
        if init is not None:
            self.encoder = load_encoder(init, trust_code)
        else:
            model, tokenizer = load_backbone(backbone, layers), load_tokenizer(backbone)
            hub_id = None if Path(backbone).exists() else backbone
            torch.manual_seed(seed)
            if convolutions is not None:
                model = ConvolutionalBackbone.on_embeddings_of(model, convolutions)
            words = ExcerptTokenizer.from_transformers(tokenizer)
            self.encoder = Encoder(model, words, dimensions, excerpts, pooling, batch_norm, hub_id, pooling_args)
        self.encoder.backbone.get_input_embeddings().requires_grad_(not freeze_embeddings)
        self.loss = SupConLoss() if loss is None else loss
        self.sampler = sampler or EpisodeSampler()
        self.masking = masking
        self.learning_rates = (learning_rate, learning_rate if head_learning_rate is None else head_learning_rate)
        self.weight_decay = weight_decay
        self.schedule = schedule
        self.dropout = dropout
        self.gradient_cache = gradient_cache
        self.activation_memory = activation_memory
        self.chunk_tokens = chunk_tokens
        self.seed = seed
        self.train()  # from_pretrained leaves dropout off, and Trainer.fit does not turn it on

    @classmethod
    def load_from_checkpoint(cls, checkpoint_path: Any, *_: Any, **settings: Any) -> Self:
        """Load a checkpoint as `init` does. It holds the encoder, and not the settings of its training."""
        return cls(init=str(checkpoint_path), **settings)

    def export(self, folder: str | Path, facts: Mapping[str, Any] | None = None) -> None:
        export(self.encoder, Path(folder), facts)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.encoder.backbone.train(mode and self.dropout)
        return self

    def on_fit_start(self) -> None:
        if self.device.type == "cpu" and not isinstance(self.encoder.backbone, ConvolutionalBackbone):
            # The fused kernel's backward pass is the slower one on short excerpts.
            self.encoder.backbone.set_attn_implementation("eager")
            use_quick_dropout(self.encoder.backbone)

    def training_batches(self, data: TrainingData) -> StepLoader:
        tokenizer = self.encoder.tokenizer
        length = self.encoder.excerpts.text_tokens(tokenizer)
        batches = Batches(data.domains(), tokenizer, self.sampler, self.masking, length, self.seed)
        for domain, report in zip(batches.domains, data.reports(), strict=True):
            if self.sampler.uses_topics and domain.topics is None:
                log.info("The texts of %s do not differ in topic, so its batches ignore it.", report["path"])
        return StepLoader(partial(self._training_batch, batches), batches.steps_per_epoch, self)

    def _training_batch(self, batches: Batches, step: int) -> TrainingBatch:
        batch = batches[step]
        packed = pack(self.shard(batch.episodes), self.encoder.tokenizer)
        return TrainingBatch(packed, torch.from_numpy(batch.authors), batch.seed)

    def batch_loss(self, batch: TrainingBatch) -> Tensor:
        torch.manual_seed(batch.seed + self.world.rank)
        pooled = self.encoder.pooled(batch.packed, self.chunk_tokens, self._memory_limit)
        if self.world.world_size > 1:
            pooled = self._all_gather_rows(pooled, len(batch.authors))
            torch.manual_seed(batch.seed - 1)  # a loss that draws numbers must draw the same on all ranks
        embeddings = self.encoder.project(pooled)
        with torch.autocast(self.device.type, enabled=False):  # a low temperature magnifies rounding
            return self.loss(embeddings, batch.authors)

    @property
    def _memory_limit(self) -> float:
        return self.activation_memory if self.gradient_cache else math.inf

    def _all_gather_rows(self, shard: Tensor, total: int) -> Tensor:
        """All `total` rows in their order, with a gradient into this rank's.

        Every rank goes on to the same loss, so each gets the whole gradient of the weights after this point, and only
        its shard's of those before it. DDP averages over the ranks, so the latter is multiplied by their number.
        Lightning's `all_gather` needs shards of one size, and rests on a function that torch has deprecated.
        """
        world = self.world
        if shard.requires_grad:
            shard.register_hook(lambda gradient: gradient * world.world_size)
        own = shard.new_zeros(total, shard.shape[1])
        own[world.rank :: world.world_size] = shard
        others = self.trainer.strategy.reduce(own.detach().clone(), reduce_op="sum") - own.detach()
        return own + others

    def estimate_step_seconds(self, batches: StepLoader) -> float:
        """Extrapolate from a few excerpts, since a whole step of a GPU's recipe takes minutes on a CPU."""
        packed = batches.make_batch(0).packed
        ids = packed.ids[:TRIAL_EXCERPTS]
        with torch.no_grad(), self.trainer.precision_plugin.forward_context():
            for _ in range(2):  # the first pass warms up
                started = time.perf_counter()
                self.encoder.backbone(input_ids=ids, attention_mask=torch.ones_like(ids))
        forward = (time.perf_counter() - started) * packed.lengths.sum() / packed.lengths[:TRIAL_EXCERPTS].sum()
        fits = self.encoder.activation_gibibytes(packed) <= self._memory_limit
        return forward * (3 if fits else 4)  # a backward pass costs two, and the gradient cache one

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        # The middle of the step, so that neither the first nor the last has a rate of zero.
        factor = self.schedule.factor(progress_of(self.trainer, self.global_step + 0.5))
        for group, rate in zip(optimizer.param_groups, self.learning_rates, strict=True):
            group["lr"] = rate * factor
        self.log("train/learning_rate", optimizer.param_groups[0]["lr"])

    def validation_sets(self, data: TrainingData) -> list[ValidationSet]:
        return [self._tokenized(problem) for problem in super().validation_sets(data)]

    def _tokenized(self, problem: RetrievalProblem) -> ValidationSet:
        tokenizer = self.encoder.tokenizer
        sides = self.world.shard([*(query.texts for query in problem.queries), *problem.targets.values()])
        groups = pack_in_groups((self.encoder.excerpts.of(texts, tokenizer) for texts in sides), tokenizer)
        return ValidationSet(list(groups), answer_positions(problem))

    def validate(self, validation_set: ValidationSet) -> dict[str, float]:
        shard = [self.encoder(group.to(self.device), self.chunk_tokens) for group in validation_set.groups]
        vectors = self.world.gather_rows(torch.cat(shard).float().cpu().numpy() if shard else None)
        queries, targets = np.split(vectors, [len(validation_set.answers)])
        return retrieval_figures(exact_ranks(queries, targets, validation_set.answers))

    def configure_optimizers(self) -> torch.optim.Optimizer:
        backbone = set(self.encoder.backbone.parameters())
        trained = [parameter for parameter in self.parameters() if parameter.requires_grad]
        groups = [{"params": [p for p in trained if (p in backbone) == inside]} for inside in (True, False)]
        # Lightning cannot clip the gradients of a fused optimizer under mixed precision.
        return torch.optim.AdamW(groups, weight_decay=self.weight_decay, fused=not self.trainer.gradient_clip_val)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint[CHECKPOINT_KEY] = checkpoint_entry(self.encoder)
        checkpoint["chunk_padding"] = self.encoder.chunk_padding

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """The chunks decide the dropout, so a run keeps its own. The first releases set no limit to their padding."""
        self.encoder.chunk_padding = checkpoint.get("chunk_padding")

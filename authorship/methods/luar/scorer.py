"""The scorer of a trained LUAR encoder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import torch

from authorship.documents import Document, Texts
from authorship.errors import ConfigError, ModelError, at_least, one_of
from authorship.methods.cpu_layers import (
    CALIBRATION_TEXT,
    copy_sharing_weights,
    pack_linear_layers,
    quantize_linear_layers,
)
from authorship.methods.hardware import EncoderPrecision, Precision, autocast, best_device, best_dtype
from authorship.methods.luar.excerpts import Excerpts, pack, pack_in_groups
from authorship.methods.luar.export import export, load_encoder
from authorship.methods.luar.module import LuarModule
from authorship.methods.luar.passages import PassageEncoder
from authorship.methods.luar.whole_texts import Reference, classify
from authorship.methods.scorer import VectorScorer
from authorship.progress import progress

INT8_CHUNK_TOKENS = 1024  # its passes over the inputs gain from staying in the CPU's cache
PLAIN_BACKBONES = ("bert", "distilbert", "mpnet", "roberta", "xlm-roberta")  # they only call their linear layers


class LuarScorer(VectorScorer):
    """The cosine of LUAR embeddings or, from whole texts, scores that are adapted to the candidates or the reference.

    Args:
        checkpoint: A run folder, a `.ckpt`, an exported model or a Hub id.
        excerpts: Read up to this many excerpts a side, in place of the model's own setting. It selects the paper's
            protocol, and has no effect if `whole_texts` is true.
        precision: The backbone's; by default what suits the hardware. `int8` is faster than `32-true` on
            an x86 CPU, and moves the embeddings slightly.
        trust_code: Allow the model to import the pooling class that it names.
        whole_texts: True reads every passage: attribution fits a classifier to the candidates' passages, and pairs
            are normalized against the reference that `fit` takes. False is the paper's protocol, the cosine of some
            excerpts' embeddings. By default attribution reads whole texts, and so do `evaluate`'s verification and
            casework. `embed` always follows the paper.
    """

    name = "luar"
    training_module = LuarModule
    builds_on = "luar"
    case_options: ClassVar = {"whole_texts": True, "excerpts": 128}  # whole works need more than comments do

    def __init__(
        self,
        checkpoint: str,
        excerpts: int | None = None,
        precision: EncoderPrecision = "auto",
        trust_code: bool = False,
        whole_texts: bool | None = None,
    ) -> None:
        at_least(1, "luar.excerpts", excerpts)
        one_of(EncoderPrecision, "precision", precision)
        self.device = best_device()
        self.excerpts, self.precision, self.whole_texts = excerpts, precision, whole_texts
        self.is_fitted = not whole_texts
        self.gives_leads = self.reads_whole_texts("attribution")
        self._authors: Sequence[Texts] | None = None
        self.encoder = load_encoder(checkpoint, trust_code).to(self.device)
        if excerpts and not whole_texts:
            self.encoder.excerpts = replace(self.encoder.excerpts, at_least=excerpts, at_most=excerpts, averaged=1)
        self._optimized = copy_sharing_weights(self.encoder)
        if precision == "int8":
            self._quantize()
        elif self.encoder.backbone.config.model_type in PLAIN_BACKBONES:
            pack_linear_layers(self._optimized.backbone, best_dtype(self.device, precision), many_tokens=True)
        self.passages = PassageEncoder(self.encoder, self._optimized.backbone, self._float_precision)

    @property
    def _float_precision(self) -> Precision:
        return "32-true" if self.precision == "int8" else self.precision

    def _quantize(self) -> None:
        if (kind := self.encoder.backbone.config.model_type) not in PLAIN_BACKBONES:
            raise ConfigError(
                f"int8 is for {', '.join(PLAIN_BACKBONES)} backbones, and this is {kind}. Use auto instead."
            )
        tokenizer, whole = self.encoder.tokenizer, Excerpts(self.encoder.excerpts.tokens, len(CALIBRATION_TEXT), None)
        sample = pack([whole.of([Document(CALIBRATION_TEXT)], tokenizer)], tokenizer)
        quantize_linear_layers(self._optimized.backbone, lambda: self._optimized(sample), weight_bits=8)

    def reads_whole_texts(self, task: str) -> bool:
        return task == "attribution" and not self.excerpts if self.whole_texts is None else self.whole_texts

    def fit(self, reference: Sequence[Texts]) -> None:
        self._authors = reference
        vars(self).pop("reference", None)

    @cached_property
    def reference(self) -> Reference:
        """What whole texts are normalized against. It is embedded at its first use, since attribution needs none."""
        if self._authors is None:
            raise ModelError("luar has no reference to compare whole texts with. Call fit with reference authors.")
        return Reference.fit(self.passages, self._authors)

    def score_pairs(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> np.ndarray:
        return self.reference.pairs(questioned, known) if self.whole_texts else super().score_pairs(questioned, known)

    def score_matrix(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> Iterator[np.ndarray]:
        return self.reference.matrix(questioned, known) if self.whole_texts else super().score_matrix(questioned, known)

    def score_candidates(self, questioned: Sequence[Texts], candidates: Sequence[Texts]) -> np.ndarray:
        if self.gives_leads and len(candidates) > 1:
            return classify(self.passages, questioned, candidates)
        return super().score_candidates(questioned, candidates)

    def embed(self, sets: Sequence[Texts]) -> np.ndarray:
        tokenizer = self.encoder.tokenizer
        episodes = (self.encoder.excerpts.of(texts, tokenizer) for texts in progress(sets, "Embedding", unit=" sets"))
        chunk_tokens = INT8_CHUNK_TOKENS if self.precision == "int8" else None
        with torch.inference_mode(), autocast(self.device, self._float_precision):
            # The vectors come back only at the end, so a GPU works on one group while the next is tokenized.
            groups = pack_in_groups(episodes, tokenizer)
            vectors = [self._optimized(group.to(self.device), chunk_tokens) for group in groups]
            return torch.cat(vectors).cpu().numpy()

    def save(self, folder: Path) -> None:
        export(self.encoder, folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(str(folder))

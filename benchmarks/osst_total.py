"""OSST on real pairs with a cold cache: loading both models, rewriting and scoring.

`python -m benchmarks.osst_total --pairs 500` runs it alone on enough pairs to compare the AUCs.
"""

import argparse
import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np
import transformers
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from authorship.data.items import limited
from authorship.data.modules import open_data
from authorship.data.settings import BUILT_IN_CORPUS, Protocol
from authorship.documents import Pair, Texts
from authorship.methods.cpu_layers import is_x86
from authorship.methods.hardware import best_device
from authorship.methods.llm.causal import Dtype
from authorship.methods.llm.windows import Window
from authorship.methods.osst.gains import Link
from authorship.methods.osst.neutralizer import Neutralizer, NeutralizerSettings
from authorship.methods.osst.scorer import OsstScorer
from authorship.methods.osst.transfer import Restyling
from authorship.methods.pretrained import loading, model_file
from benchmarks import inputs, osst_peer
from benchmarks.timing import Clocks

PAIRS = 60
CORPUS = "pan24/hard"
SCORER, REWRITER = inputs.LANGUAGE_MODEL, NeutralizerSettings().model


class Ours:
    """The scorer with its default settings. Its rewrites are asked for first only to time them apart."""

    def __init__(self, dtype: Dtype, pairs: Sequence[Pair], reference: Sequence[Texts]) -> None:
        self.scorer = OsstScorer(SCORER, NeutralizerSettings(REWRITER, dtype=dtype), dtype=dtype)
        self.scorer.fit(reference)
        self.sides = [pair.questioned for pair in pairs], [pair.known for pair in pairs]
        self.links: list[Link] = []  # each pair in both directions
        for pair in pairs:
            [questioned], [known] = self.scorer.windows.of(pair.questioned), self.scorer.windows.of(pair.known)
            self.links += [(questioned, known), (known, questioned)]
        self.anchors = self.scorer.anchors.choose(self.links)
        self.windows = [window for link in self.links for window in (*link, *self.anchors[link])]
        self.neutralizer: Neutralizer = self.scorer.neutralizer  # type: ignore[assignment]

    def rewrite(self) -> dict[Window, str]:
        return self.neutralizer.neutralize(self.windows)

    def score(self, neutral: dict[Window, str]) -> np.ndarray:
        return self.scorer.score_pairs(*self.sides)


class Peer(Ours):
    """The same windows, anchors, prompts and retries, with transformers doing all that the models do."""

    def rewrite(self) -> dict[Window, str]:
        self.neutralizer.chat = osst_peer.GeneratingChat(REWRITER, self.scorer.options["dtype"])
        return super().rewrite()

    def score(self, neutral: dict[Window, str]) -> np.ndarray:
        restyled = {window: Restyling(text, window.text) for window, text in neutral.items()}
        rows = [
            [(restyled[link[0]], restyled[shown]) for shown in (link[1], *self.anchors[link])] for link in self.links
        ]
        means = osst_peer.mean_log_probabilities(self.scorer.gains.model, {one for row in rows for one in row})
        gains = [means[own] - np.mean([means[other] for other in baseline]) for own, *baseline in rows]
        return np.reshape(gains, (-1, 2)).mean(axis=1)


def measure(pairs: int | None = None) -> dict[str, Any]:
    text, chosen, reference = _pairs(pairs or PAIRS)
    contenders = _contenders(chosen, reference)
    for name in (SCORER, REWRITER):
        with loading(name):
            model_file(name, "model.safetensors").read_bytes()  # or the first contender would wait for the disk
    rewriting, scoring, neutral, scores = Clocks(), Clocks(), {}, {}
    for name, contender in contenders.items():
        with _cold_cache(), rewriting.running(name):
            neutral[name] = contender.rewrite()
    for name, contender in contenders.items():
        with _cold_cache(), scoring.running(name):
            scores[name] = contender.score(neutral[name])
        contender.scorer.gains.model.release()

    seconds = {name: rewriting.seconds[name] + scoring.seconds[name] for name in contenders}
    speedup = seconds["peer"] / seconds["default"]
    equal = np.mean([rewrite == neutral["peer"][window] for window, rewrite in neutral["default"].items()])
    error = np.abs(scores["default"] - scores["peer"]).max()
    same = [pair.same for pair in chosen]
    auc = {name: roc_auc_score(same, own) for name, own in scores.items()}
    found = {
        "model": SCORER,
        "rewriter": REWRITER,
        "text": text,
        "pairs": len(chosen),
        "texts": len(neutral["default"]),
        "peer": f"transformers {transformers.__version__}, batched generate and scoring",
        "speedup_over_peer": speedup,
        "speedup_over_peer_float32": seconds["peer_float32"] / seconds["float32"] if "float32" in seconds else speedup,
        "precision": contenders["default"].scorer.gains.model.dtype,
        "agreement": f"{equal:.0%} of rewrites equal, scores within {error:.0e}, "
        f"AUC {auc['default']:.3f} against {auc['peer']:.3f}",
        "equal_rewrites": equal,
        "max_error": error,
        "auc": auc,
        "seconds": seconds,
        "seconds_rewriting": rewriting.seconds,
        "seconds_scoring": scoring.seconds,
    }
    if is_x86(best_device()):  # only the scoring has int8, so it takes the default's rewrites and their time
        narrow = OsstScorer(SCORER, NeutralizerSettings(REWRITER), dtype="int8")
        narrow.fit(reference)
        narrow.gains.neutralizer = contenders["default"].neutralizer
        with _cold_cache(), scoring.running("int8"):
            own = narrow.score_pairs(*contenders["default"].sides)
        seconds["int8"], auc["int8"] = rewriting.seconds["default"] + scoring.seconds["int8"], roc_auc_score(same, own)
        found["speedup_int8_over_peer"] = seconds["peer"] / seconds["int8"]
        found["rank_correlation_int8"] = spearmanr(own, scores["peer"]).statistic
    return found


def _contenders(pairs: Sequence[Pair], reference: Sequence[Texts]) -> dict[str, Ours]:
    found = {"default": Ours("auto", pairs, reference), "peer": Peer("auto", pairs, reference)}
    if found["default"].scorer.gains.model.dtype != "float32":
        found |= {"float32": Ours("float32", pairs, reference), "peer_float32": Peer("float32", pairs, reference)}
    return found


@contextmanager
def _cold_cache() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, AUTHORSHIP_CACHE=folder):
        yield


def _pairs(count: int) -> tuple[str, list[Pair], list[Texts]]:
    """The corpus's name, a sample of its validation pairs, and the texts from which anchors are drawn."""
    if folder := os.environ.get("AUTHORSHIP_TEST_DATA"):
        name, protocol = CORPUS, Protocol(f"{folder}/{CORPUS}")
    else:
        name = BUILT_IN_CORPUS
        protocol = Protocol(name, passage_characters=inputs.PASSAGE_CHARACTERS, side_documents=1)
    data = open_data(protocol)
    pairs = limited("verification", data.items("verification", "validation"), count, protocol.seed)
    return name, pairs, data.reference("verification", "validation")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.osst_total", description=__doc__)
    parser.add_argument("--pairs", type=int, default=PAIRS, help=f"by default {PAIRS}")
    print(json.dumps(measure(parser.parse_args().pairs), indent=2))

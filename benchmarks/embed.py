"""Embedding both sides of some authors, 16 documents each, from their text. Loading and exporting are not timed."""

import os
import pickle
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.metadata import version
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer, SentenceTransformerModelCardData
from torch import Tensor

from authorship import LuarModule
from authorship.data.items import known_sides
from authorship.documents import Texts
from authorship.methods.cpu_layers import is_x86
from authorship.methods.hardware import best_device, best_dtype
from authorship.methods.luar.encoder import Encoder
from authorship.methods.luar.scorer import LuarScorer
from authorship.methods.pretrained import load_tokenizer, quietly
from authorship.search import exact_ranks
from benchmarks import inputs, plain
from benchmarks.timing import Clocks, peak_operations_a_second

DOCUMENTS, TOKENS = 16, 32
ROUNDS = 3
ON_CPU = best_device().type == "cpu"
AUTHORS = 36 if ON_CPU else 480
SETS_A_BATCH = 4 if ON_CPU else 32  # for the plain computation
PEER_BATCH = 16 if ON_CPU else 512  # documents
PEER_PYTHON = Path(".venv/peer/bin/python")  # `make bench` builds it

Embed = Callable[[Sequence[Texts]], np.ndarray]


def full_sets(count: int) -> list[Texts]:
    """Runs of 16 documents, whose first excerpts both computations read. A small corpus is repeated."""
    documents = cycle(document for side in known_sides([inputs.problem()]) for document in side)
    return [tuple(islice(documents, DOCUMENTS)) for _ in range(count)]


def authors_sets(count: int) -> tuple[list[Texts], np.ndarray]:
    """`count` queries and then their authors' targets, each cut or repeated to 16 documents; and the answers."""
    problem = inputs.problem()
    queries = list(islice(cycle(problem.queries), count))
    authors, answers = np.unique([str(query.author) for query in queries], return_inverse=True)
    sides = [*(query.texts for query in queries), *(problem.targets[author] for author in authors)]
    return [tuple(islice(cycle(side), DOCUMENTS)) for side in sides], answers


def texts_of(sets: Sequence[Texts]) -> list[str]:
    return [document.text for side in sets for document in side]


def padded(tokenizer: Any, sets: Sequence[Texts]) -> tuple[Tensor, Tensor]:
    tokens = tokenizer(texts_of(sets), max_length=TOKENS, truncation=True, padding="max_length", return_tensors="pt")
    ids, mask = (tokens[name].view(len(sets), DOCUMENTS, TOKENS) for name in ("input_ids", "attention_mask"))
    return ids.to(best_device()), mask.to(best_device())


def operations_a_token(encoder: Encoder) -> int:
    """Those of the backbone's linear layers."""
    return 2 * sum(layer.weight.numel() for layer in encoder.backbone.modules() if isinstance(layer, torch.nn.Linear))


def load_library(backbone: str, dtype: torch.dtype = torch.float32) -> Any:
    with quietly():
        card = SentenceTransformerModelCardData(local_files_only=True)
        library = SentenceTransformer(
            backbone, device=str(best_device()), model_kwargs={"dtype": dtype}, model_card_data=card
        )
    library.max_seq_length = TOKENS
    return library


def describe_library() -> str:
    return f"sentence-transformers {version('sentence-transformers')}, torch {version('torch')}"


class Peers:
    """sentence-transformers in each back end and precision. It gives a vector a document, and is spared the pooling."""

    def __init__(self) -> None:
        self.embed: dict[str, Embed] = {}
        self.descriptions: dict[str, str] = {}

    def add_torch(self, backbone: str, precision: str) -> None:
        name, library = f"torch {precision}", load_library(backbone, getattr(torch, precision))
        self.descriptions[name] = describe_library()
        self.embed[name] = lambda sets: library.encode(texts_of(sets), batch_size=PEER_BATCH)

    def add_exported(self, call: Callable[..., Any], folder: Path, backend: str, precision: str) -> None:
        name = f"{backend} {precision}"
        self.descriptions[name] = call("load", name, backend, precision, str(folder), TOKENS, torch.get_num_threads())
        self.embed[name] = lambda sets: call("encode", name, texts_of(sets), PEER_BATCH)

    def fastest(self, precision: str, seconds: dict[str, float]) -> str:
        return min((name for name in self.embed if name.endswith(f" {precision}")), key=seconds.__getitem__)


def measure() -> dict[str, Any]:
    backbone, dtype = inputs.model(inputs.ENCODER), best_dtype(best_device(), "auto")
    precision, has_int8 = str(dtype).removeprefix("torch."), is_x86(best_device())
    module, tokenizer = LuarModule(backbone).eval().to(best_device()), load_tokenizer(backbone)
    encoder, (sets, answers) = module.encoder, authors_sets(AUTHORS)
    with ExitStack() as stack:
        call = stack.enter_context(_exported_peer()) if ON_CPU else None
        folder, peers = Path(stack.enter_context(tempfile.TemporaryDirectory())), Peers()
        module.export(folder / "model")
        scorer = partial(LuarScorer, str(folder / "model"))
        ours: dict[str, Embed] = {"plain": partial(_plainly, encoder, tokenizer), "default": scorer().embed}
        ours |= {"float32": scorer(precision="32-true").embed} if precision != "float32" else {}
        ours |= {"int8": scorer(precision="int8").embed} if has_int8 else {}
        for own in dict.fromkeys([precision, "float32"]):
            peers.add_torch(backbone, own)
        if call:
            _save_backbone(encoder, folder / "peer")
            exported = [("openvino", precision), ("openvino", "float32"), ("onnx", "float32")]  # ONNX has no bfloat16
            for backend, own in dict.fromkeys(exported + [("onnx", "int8")] * has_int8):
                peers.add_exported(call, folder / "peer", backend, own)
        seconds, vectors = _take_turns(ours | peers.embed, sets, dtype)

    vectors |= {name: _pooled(encoder, vectors[name]) for name in peers.embed}
    seconds.setdefault("float32", seconds["default"])
    vectors.setdefault("float32", vectors["default"])
    recall = {name: _recall_at_8(found, answers) for name, found in vectors.items()}
    cosines = {name: _centered_cosine(found, vectors["plain"]) for name, found in vectors.items()}
    seconds["sentence-transformers"], peer = seconds[f"torch {precision}"], peers.fastest(precision, seconds)
    mask, peak = padded(tokenizer, sets)[1], peak_operations_a_second(dtype)
    row = inputs.describe(inputs.ENCODER) | {
        "peer": peers.descriptions[peer],
        "speedup_over_peer": seconds[peer] / seconds["default"],
        "speedup_over_peer_float32": seconds[peers.fastest("float32", seconds)] / seconds["float32"],
        "agreement": f"R@8 {recall['default']:.3f} against {recall[peer]:.3f} on {len(answers)} queries",
        "recall@8": recall,
        "queries": len(answers),
        "centered_cosine_to_plain": cosines,
        "speedup": seconds["plain"] / seconds["default"],
        "speedup_same_precision": seconds["plain"] / seconds["float32"],
        "speedup_over_sentence_transformers": seconds["sentence-transformers"] / seconds["default"],
        "share_of_peak": operations_a_token(encoder) * mask.sum().item() / seconds["default"] / peak,
        "max_error": np.abs(vectors["float32"] - vectors["plain"]).max().item(),
        "max_error_default_precision": np.abs(vectors["default"] - vectors["plain"]).max().item(),
        "excerpts_a_second": len(sets) * DOCUMENTS / seconds["default"],
        "share_of_padding": 1 - mask.float().mean().item(),
        "precision": str(dtype),
        "peers": peers.descriptions,
        "seconds": seconds,
        "peak_gflops": peak / 1e9,
    }
    if has_int8:
        row["speedup_int8_over_peer"] = seconds[peer] / seconds["int8"]
        row["speedup_int8_over_peer_int8"] = seconds["onnx int8"] / seconds["int8"]
    return row


def _take_turns(
    contenders: dict[str, Embed], sets: Sequence[Texts], dtype: torch.dtype
) -> tuple[dict[str, float], dict[str, np.ndarray]]:
    clocks, size = Clocks(), -(-len(sets) // ROUNDS)
    parts: dict[str, list[np.ndarray]] = {name: [] for name in contenders}
    for contender in contenders.values():
        contender(sets[:SETS_A_BATCH])
    for start in range(0, len(sets), size):
        peak_operations_a_second(dtype)
        for name, contender in contenders.items():
            with clocks.running(name):
                parts[name].append(contender(sets[start : start + size]))
    return dict(clocks.seconds), {name: np.concatenate(found) for name, found in parts.items()}


@contextmanager
def _exported_peer() -> Iterator[Callable[..., Any]]:
    """Yield a function that calls a method of `exported_peer.Peer` in its own environment."""
    if not PEER_PYTHON.exists():
        raise SystemExit(f"The ONNX and OpenVINO back ends run in {PEER_PYTHON}, which is missing. Run make bench.")
    command: list[str | Path] = [PEER_PYTHON, "-I", "-Wignore", Path(__file__).with_name("exported_peer.py")]
    environment = os.environ | {"OPENVINO_TELEMETRY_OPTOUT": "1", "HF_HUB_OFFLINE": "1"}
    process: Any = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)

    def call(method: str, *arguments: Any) -> Any:
        pickle.dump((method, arguments), process.stdin)
        process.stdin.flush()
        return pickle.load(process.stdout)

    with process:
        yield call


def _save_backbone(encoder: Encoder, folder: Path) -> None:
    with quietly():
        encoder.backbone.save_pretrained(folder)
    for name, content in encoder.tokenizer.files().items():
        (folder / name).write_text(content, encoding="utf-8")


@torch.inference_mode()
def _plainly(encoder: Encoder, tokenizer: Any, sets: Sequence[Texts]) -> np.ndarray:
    batches = zip(*(part.split(SETS_A_BATCH) for part in padded(tokenizer, sets)), strict=True)
    return (
        torch.cat([plain.luar_embed(encoder.backbone, encoder.projection, *batch) for batch in batches]).cpu().numpy()
    )


@torch.inference_mode()
def _pooled(encoder: Encoder, documents: np.ndarray) -> np.ndarray:
    """The sets' embeddings from a peer's vectors, so that its answers can be compared."""
    slots = torch.from_numpy(documents).float().unflatten(0, (-1, DOCUMENTS)).to(best_device())
    return encoder.project(encoder.pooling(slots, slots.new_ones(slots.shape[:2], dtype=torch.bool))).cpu().numpy()


def _recall_at_8(vectors: np.ndarray, answers: np.ndarray) -> float:
    return float(np.mean(exact_ranks(vectors[: len(answers)], vectors[len(answers) :], answers) <= 8))


def _centered_cosine(found: np.ndarray, wanted: np.ndarray) -> float:
    """The mean over the sets. An untrained encoder's vectors all point one way, so their own cosines are near 1."""
    center = wanted.mean(axis=0)
    return torch.cosine_similarity(torch.from_numpy(found - center), torch.from_numpy(wanted - center)).mean().item()

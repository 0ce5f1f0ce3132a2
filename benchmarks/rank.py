"""Exact ranks of 20,000 queries among 20,000 targets. All contenders work in float32 on the CPU."""

from importlib.metadata import version
from typing import Any

import numpy as np
import torch

from authorship.search import TIE_TOLERANCE, exact_ranks
from benchmarks import faiss_ranks, plain
from benchmarks.timing import Clocks

SIZE, DIMENSIONS = 20_000, 512
NOISE = 8.0  # leaves about half of the answers outside the top 64
ROUNDS = 2
TILE_QUERIES, TILE_TARGETS = 1024, 2048  # the fastest for torch of four shapes that were tried
PEAK_SIZE, PEAK_TRIES = 2048, 10


def measure() -> dict[str, Any]:
    random = np.random.default_rng(0)
    targets, answers = random.standard_normal((SIZE, DIMENSIONS), np.float32), random.permutation(SIZE)
    queries = targets[answers] + NOISE * random.standard_normal((SIZE, DIMENSIONS), np.float32)
    contenders = {"plain": plain.ranks, "torch": _torch_ranks, "faiss": faiss_ranks.ranks, "tuned": exact_ranks}
    peers = {"torch": f"torch {torch.__version__}, blocked product", "faiss": f"FAISS {version('faiss-cpu')}, flat"}
    clocks, ranks = Clocks(), {}
    for name in peers:  # their first call loads libraries
        contenders[name](queries[:1], targets, answers[:1])
    for _ in range(ROUNDS):
        for name, contender in contenders.items():
            with clocks.running(name):
                ranks[name] = contender(queries, targets, answers)

    seconds, peak = {name: total / ROUNDS for name, total in clocks.seconds.items()}, _peak_operations_a_second()
    speedup = seconds["plain"] / seconds["tuned"]
    peer = min(peers, key=seconds.__getitem__)
    differences = np.abs(ranks["tuned"] - ranks[peer])
    equal, furthest = int((differences == 0).sum()), int(differences.max())
    return {
        "peer": peers[peer],
        "speedup_over_peer": seconds[peer] / seconds["tuned"],
        "speedup_over_peer_float32": seconds[peer] / seconds["tuned"],
        "precision": "float32",
        "agreement": f"{equal:,} of {SIZE:,} ranks equal, and none more than {furthest} apart",
        "ranks_equal_to_peer": equal,
        "max_rank_difference_from_peer": furthest,
        "speedup": speedup,
        "speedup_same_precision": speedup,
        "share_of_peak": 2 * SIZE**2 * DIMENSIONS / seconds["tuned"] / peak,
        # In reciprocal rank. The oracle orders cosines within 1e-6 of each other, and we count them as a tie.
        "max_error": float(np.abs(1 / ranks["tuned"] - 1 / ranks["plain"]).max()),
        "max_rank_difference": int(np.abs(ranks["tuned"] - ranks["plain"]).max()),
        "share_of_equal_ranks": float(np.mean(ranks["tuned"] == ranks["plain"])),
        "seconds": seconds,
        "peak_gflops": peak / 1e9,
    }


def _torch_ranks(queries: np.ndarray, targets: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """A blocked product into one buffer, which is compared and summed in place."""
    left, right = (torch.nn.functional.normalize(torch.from_numpy(side)) for side in (queries, targets))
    thresholds = (left * right[answers]).sum(1, keepdim=True) - TIE_TOLERANCE
    memory, ranks = torch.empty(TILE_QUERIES * TILE_TARGETS), torch.zeros(len(left))
    for block, own, counts in zip(*(whole.split(TILE_QUERIES) for whole in (left, thresholds, ranks)), strict=True):
        for tile in right.split(TILE_TARGETS):
            scores = torch.mm(block, tile.T, out=memory[: len(block) * len(tile)].view(len(block), len(tile)))
            counts += scores.ge_(own).sum(1)
    return ranks.long().numpy()


def _peak_operations_a_second() -> float:
    """NumPy's, which ranks on the CPU even beside a GPU, and with another BLAS than torch's."""
    left, right, product = np.random.default_rng(0).standard_normal((3, PEAK_SIZE, PEAK_SIZE), np.float32)
    clocks = Clocks()
    for attempt in range(PEAK_TRIES):
        with clocks.running(str(attempt)):
            np.matmul(left, right, out=product)
    return 2 * PEAK_SIZE**3 / min(clocks.seconds.values())

"""Ranks from a flat FAISS index. This module imports no torch, so that FAISS can be isolated on macOS."""

import numpy as np

from authorship.search import TIE_TOLERANCE
from authorship.search.isolation import isolated


@isolated
def ranks(queries: np.ndarray, targets: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """A range search has one radius, so each query's threshold is subtracted in one more dimension."""
    import faiss

    queries, targets = queries.copy(), targets.copy()
    faiss.normalize_L2(queries)
    faiss.normalize_L2(targets)
    thresholds = np.vecdot(queries, targets[answers]) - TIE_TOLERANCE
    index = faiss.IndexFlatIP(targets.shape[1] + 1)
    index.add(np.column_stack([targets, np.ones(len(targets), np.float32)]))
    ends, _, _ = index.range_search(np.column_stack([queries, -thresholds]), 0)
    return np.diff(ends).astype(np.int64)

"""`attribute` among the 100 most prolific speakers, beside scikit-learn's TF-IDF and calibrated linear SVM.

Each contender starts from the same strings and ends with a probability for every candidate.
"""

import os
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
import torch
from joblib import parallel_config
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from authorship import attribute
from authorship.casework.trials import FOLDS
from authorship.errors import DataError
from benchmarks.large_attribution import share, speeches
from benchmarks.scorecard import Authors
from benchmarks.timing import Clocks

AUTHORS, QUESTIONED = 100, 300
ROUNDS = 2


def measure() -> dict[str, Any]:
    known, authors, texts = case()
    clocks, right = Clocks(), {}
    for _ in range(ROUNDS):
        for name, contender in {"scikit-learn": by_svm, "tuned": by_attribute}.items():
            with clocks.running(name):
                right[name] = np.array(contender(texts, known)) == authors

    seconds = {name: total / ROUNDS for name, total in clocks.seconds.items()}
    speedup = seconds["scikit-learn"] / seconds["tuned"]
    return {
        "peer": f"scikit-learn {sklearn.__version__}, TF-IDF and LinearSVC calibrated on {FOLDS} folds",
        "speedup_over_peer": speedup,
        "speedup_over_peer_float32": speedup,  # neither has a lower precision to choose
        "precision": "float64",
        "agreement": f"accuracy {share(right['tuned'])} against {share(right['scikit-learn'])}",
        "accuracy": {name: float(flags.mean()) for name, flags in right.items()},
        "candidates": len(known),
        "questioned": len(texts),
        "seconds": seconds,
    }


def case() -> tuple[Authors, list[str], list[str]]:
    """The known works, and the authors and texts of a sample of the others."""
    if not (folder := os.environ.get("AUTHORSHIP_TEST_DATA")):
        raise DataError("This row needs genres/speeches.jsonl.xz. Set AUTHORSHIP_TEST_DATA to the corpora's folder.")
    whole = speeches(Path(folder), AUTHORS)
    authors, texts = map(list, zip(*random.Random(0).sample(whole.questioned, QUESTIONED), strict=True))
    return whole.known, authors, texts


def by_attribute(texts: Sequence[str], known: Authors) -> list[str]:
    return [answer.candidates[0].author for answer in attribute(texts, known).documents]


def by_svm(texts: Sequence[str], known: Authors) -> list[str]:
    """The texts are vectorized once for all folds, which are as few as ours and run on as many threads."""
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(2, 4), lowercase=False, sublinear_tf=True, min_df=2)
    model = make_pipeline(vectorizer, CalibratedClassifierCV(LinearSVC(random_state=0), cv=FOLDS))
    names, works = zip(*((name, work) for name, own in known.items() for work in own), strict=True)
    with parallel_config("threading", n_jobs=torch.get_num_threads()):
        return model.fit(works, names).predict(texts).tolist()

"""Accuracy, memory and time of `attribute` on large cases, beside ridge classifiers on all the passages.

python -m benchmarks.large_attribution DEST [novels|speeches|outsiders]...

novels     All 33 authors. Every other one has 20,000 characters, and the rest two whole samples.
speeches   The 100 most prolific speakers, with three quarters of their speeches.
outsiders  Four novelists with two whole samples each, asked about passages by themselves and by four others.
"""

import argparse
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

from authorship import attribute
from authorship.methods.classifier import passages
from authorship.reports.casework.wording import wilson
from authorship.reports.tables import render
from authorship.tasks.result import Record
from benchmarks.genres.fitting import read_genre
from benchmarks.memory import forget_peak, peak_gigabytes
from benchmarks.scorecard import Authors

PASSAGE, SHORTEST_QUESTION = 4000, 400  # characters
BASELINES: dict[str, dict[str, object]] = {
    "ridge, characters": {"analyzer": "char", "ngram_range": (2, 4), "lowercase": False},
    "ridge, words": {"token_pattern": r"\w+|\S", "ngram_range": (1, 2)},
}


@dataclass(frozen=True)
class LargeCase:
    known: Authors
    questioned: list[tuple[str, str]]  # each text after its author


def novels(root: Path) -> LargeCase:
    known, questioned = {}, []
    for n, (name, (held, *works)) in enumerate(read_genre(root, "novels").items()):
        known[name] = works if n % 2 else [work[:10_000] for work in works]
        questioned += [(name, text) for text in passages(held, PASSAGE)[::4]]
    return LargeCase(known, questioned)


def speeches(root: Path, count: int = 100) -> LargeCase:
    authors, known, questioned = read_genre(root, "speeches"), {}, []
    for name in sorted(authors, key=lambda name: -len(authors[name]))[:count]:
        works = random.Random(0).sample(authors[name], len(authors[name]))
        known[name] = works[len(works) // 4 :]
        questioned += [(name, text) for text in works[: len(works) // 4] if len(text) >= SHORTEST_QUESTION]
    return LargeCase(known, questioned)


def share(flags: Sequence[bool] | np.ndarray) -> str:
    low, high = wilson(value := float(np.mean(flags)), len(flags))
    return f"{value:.3f} [{low:.2f}, {high:.2f}] of {len(flags):,}"


def measure(case: LargeCase) -> Record:
    authors, texts = map(list, zip(*case.questioned, strict=True))
    tenth = {name: [work[: len(work) // 10] for work in works] for name, works in case.known.items()}
    seconds = []
    forget_peak()
    for known in (tenth, case.known):
        started = time.process_time()
        answers = attribute(texts, known).documents
        seconds.append(time.process_time() - started)
    right = np.array([answer.candidates[0].author for answer in answers]) == authors
    named = np.array([answer.author is not None for answer in answers])
    return {
        "known characters": f"{sum(len(work) for works in case.known.values() for work in works):,}",
        "peak GB": peak_gigabytes(),
        "CPU seconds": f"{seconds[1]:.0f}, and {seconds[0]:.0f} with a tenth of each work",
        "top": share(right),
        "named": share(named & right),
        "misnamed": share(named & ~right),
        **{name: share(ridge(case, texts, options) == authors) for name, options in BASELINES.items()},
    }


def ridge(case: LargeCase, texts: Sequence[str], options: dict[str, object]) -> np.ndarray:
    parts = [(name, part) for name, works in case.known.items() for work in works for part in passages(work, PASSAGE)]
    classifier = RidgeClassifier(alpha=0.1, class_weight="balanced")
    model = make_pipeline(TfidfVectorizer(sublinear_tf=True, min_df=2, dtype=np.float32, **options), classifier)
    return model.fit([part for _, part in parts], [name for name, _ in parts]).predict(texts)


def outsiders(root: Path) -> Record:
    authors, rng = read_genre(root, "novels"), random.Random(0)
    named, misnamed = [], []
    for _ in range(4):
        drawn = rng.sample(sorted(authors), 8)
        known = {name: authors[name][1:] for name in drawn[:4]}
        asked = [(name, text) for name in drawn for text in passages(authors[name][0], PASSAGE)[::8]]
        for (name, _), answer in zip(asked, attribute([text for _, text in asked], known).documents, strict=True):
            if name in known:
                named.append(answer.author == name)
            else:
                misnamed.append(answer.author is not None)
    return {"candidates' texts named rightly": share(named), "outsiders' texts given a name": share(misnamed)}


MEASURES: dict[str, Callable[[Path], Record]] = {
    "novels": lambda root: measure(novels(root)),
    "speeches": lambda root: measure(speeches(root)),
    "outsiders": outsiders,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, metavar="DEST", help="the folder of the corpora, which holds genres/")
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default all")
    asked = parser.parse_args()
    if unknown := set(asked.names) - set(MEASURES):
        parser.error(f"there is no case {unknown.pop()!r}")
    for name in asked.names or MEASURES:
        rows = [{"measure": key, name: str(value)} for key, value in MEASURES[name](asked.root).items()]
        print(render(rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()

"""An index of authors: a folder with a model, and a FAISS index of the vectors that this model gave them."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from authorship.casework import index_file
from authorship.casework.case import CaseSettings
from authorship.casework.earlier import earlier_readings
from authorship.casework.index_file import About, Content
from authorship.casework.vectors import encoder_of, model_hash, summed_vectors, vector_model
from authorship.casework.works import Work, by_author
from authorship.errors import ConfigError, StorageError
from authorship.methods.factory import saved_method, scorer_class
from authorship.methods.scorer import VectorScorer
from authorship.methods.sketch import SketchScorer
from authorship.search.exact import unit
from authorship.search.index import Recall
from authorship.storage import locked, read_json, remove_scratch

FILE, MODEL, LOCK = "index.safetensors", "model", ".lock"


@dataclass(frozen=True)
class Hit:
    author: str
    score: float


@dataclass(frozen=True)
class Added:
    works: int
    repeated: int
    authors: int  # in the index now
    is_approximate: bool = False
    recall: Recall | None = None  # None where it is searched exactly


def add(folder: Path, works: Sequence[Work], settings: CaseSettings, approximate: bool = False) -> Added:
    """Add the works that are new to the index, or make it. An addition replaces one file, so it is atomic.

    With `approximate` the index becomes an approximate one, and stays so.
    """
    own_files = (FILE, MODEL) if (folder / LOCK).exists() or (folder / FILE).exists() else ()
    if folder.is_file() or any(path.name not in own_files for path in folder.glob("[!.]*")):
        raise ConfigError(f"{folder} exists, and holds more than an index. Name a new folder, or an index to add to.")
    with locked(folder / LOCK, "Check the permissions."):
        remove_scratch(folder)
        content = old = index_file.read(folder / FILE) if (folder / FILE).exists() else None
        model = _model(folder, old.about, settings) if old else vector_model(settings, works)
        fresh = _fresh(works, old, settings)
        if groups := by_author(fresh.values()):
            sums = summed_vectors(model, list(groups.values()))
            if old is None:
                model.save(folder / MODEL)
            content = _extended(old or _empty(model, settings, sums.shape[1]), list(groups), sums, list(fresh))
        if content is None:
            return Added(0, 0, 0)
        if fresh or (approximate and not content.about.is_approximate):
            if approximate or content.about.is_approximate:
                content = index_file.approximated(content, old.approximation if old else None)
            index_file.write(folder / FILE, content)
    made = content.about
    return Added(len(fresh), len(works) - len(fresh), len(content.authors), made.is_approximate, made.recall)


def search(
    folder: Path, works: Sequence[Work], top: int, settings: CaseSettings, exact: bool = False
) -> list[list[Hit]]:
    """For each work, the `top` indexed authors with the highest cosine, best first.

    An approximate index may miss some of them, unless it is searched `exact`ly.
    """
    queries = unit(summed_vectors(_model(folder, about(folder), settings), [[work] for work in works]))
    return [[Hit(*hit) for hit in hits] for hits in index_file.nearest(folder / FILE, queries, top, exact)]


def about(folder: Path) -> About:
    if not (folder / FILE).is_file():
        raise StorageError(f"{folder} is no index. Name a folder that `authorship index PATH --output INDEX` made.")
    return index_file.read_about(folder / FILE)


def _fresh(works: Sequence[Work], old: Content | None, settings: CaseSettings) -> dict[int, Work]:
    """The works that the index lacks, by their hashes."""
    seen = set(old.works.tolist() if old else ())
    fresh = {key: work for work in works if (key := _key(work)) not in seen}
    if old and old.about.has_earlier_hashes:
        readings = earlier_readings(set(old.authors), settings)
        fresh = {key: work for key, work in fresh.items() if seen.isdisjoint(map(_key, readings(work)))}
    return fresh


def _empty(model: VectorScorer, settings: CaseSettings, dimensions: int) -> Content:
    vectors = np.empty((0, dimensions), np.float32)
    return Content(About(model_hash(model), _reading(settings)), [], vectors, vectors[:, 0], np.empty(0, np.uint64))


def _extended(old: Content, authors: list[str], sums: np.ndarray, hashes: list[int]) -> Content:
    """An author who is there already keeps their row, and its vector takes in the new sum."""
    row_of = {author: row for row, author in enumerate(old.authors)}
    rows = [row_of.setdefault(author, len(row_of)) for author in authors]
    added = len(row_of) - len(old.authors)
    vectors, lengths = np.pad(old.vectors, ((0, added), (0, 0))), np.pad(old.lengths, (0, added))
    sums = sums + vectors[rows] * lengths[rows, None]
    vectors[rows], lengths[rows] = unit(sums), np.linalg.norm(sums, axis=1)
    return Content(old.about, list(row_of), vectors, lengths, np.union1d(old.works, np.array(hashes, np.uint64)))


def _model(folder: Path, made: About, settings: CaseSettings) -> VectorScorer:
    """The model that made the index. If the settings name another it is an error, as its vectors would not compare."""
    config = read_json(folder / MODEL / "config.json", newest_version=sys.maxsize)  # its loader checks that
    method, stored = config["method"], config.get("options", {})
    if made.reading != _reading(settings):
        changes = [f"give {flag}" for flag in made.reading if flag not in _reading(settings)]
        changes += [f"leave out {flag}" for flag in _reading(settings) if flag not in made.reading]
        raise ConfigError(f"The texts of {folder} were read another way. To read these alike, {' and '.join(changes)}.")
    if method == SketchScorer.name:
        stored = SketchScorer().get_options() | stored  # a plain sketch stores only its dimensions
    another = ConfigError(
        f"{folder} was made with another model, which it holds ({method}). Leave out --checkpoint, --method and "
        "its options, or make a new index."
    )
    asked = scorer_class(settings.method) if isinstance(settings.method, str) else None
    if (asked and asked.name != method) or any(stored.get(name) != value for name, value in settings.options.items()):
        raise another
    named = settings.checkpoint
    # A sketch was fitted when the index was made, so the command that made it names only its encoder.
    if named is not None and not (method == SketchScorer.name and saved_method(named) == SketchScorer.builds_on):
        if model_hash(model := vector_model(settings, [])) != made.model:
            raise another
        return model
    model = vector_model(replace(settings, checkpoint=folder / MODEL, options={}), [])
    if model_hash(model) != made.model:
        raise StorageError(f"{folder / MODEL} is not the model that made the index. Restore it, or make a new index.")
    if named is not None:
        own, given = encoder_of(model), vector_model(replace(settings, method=None, options={}), [])
        if own is None or model_hash(own) != model_hash(given):
            raise another
    return model


def _reading(settings: CaseSettings) -> list[str]:
    return ["--no_quotations"] * (not settings.quotations) + ["--plain_typography"] * (not settings.typography)


def _key(work: Work) -> int:
    return xxh3_64_intdigest(json.dumps([work.author, work.text]).encode())

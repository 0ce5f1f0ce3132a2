"""The interface between methods and tasks. The questioned side comes first, and higher means more alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from inspect import isfunction, signature
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from authorship import distributed
from authorship.documents import AttributionProblem, Pair, RetrievalProblem, Texts, as_sides
from authorship.errors import ConfigError, DataError, ModelError
from authorship.methods.saved import Arrays, read_model, write_model

BLOCK_ROWS = 512
PAIRS_AT_ONCE = 4096
# How many of each function's first arguments are lists of sides.
SIDE_ARGUMENTS = {"fit": 1, "embed": 1, "score_pairs": 2, "score_matrix": 2, "score_candidates": 2}

Item = TypeVar("Item")
Labelled = Pair | RetrievalProblem | AttributionProblem
State = tuple[dict[str, Any], Arrays]  # entries of a saved model's config, and its arrays

Report = tuple[dict[str, Any], list[str]]
"""Counts for `results.json`, and sentences for its reader. Neither holds a document's text."""


def blocks(items: Sequence[Item], size: int | None = None) -> list[Sequence[Item]]:
    """Cut work into blocks, so that memory does not grow with the number of queries."""
    size = size or BLOCK_ROWS
    return [items[start : start + size] for start in range(0, len(items), size)]


class Scorer(ABC):
    """A method: it scores how alike two sides are. A side is a list of documents by one author.

    A subclass needs a `name` and `score_pairs`, and then runs every task. Its constructor's arguments become the
    flags `--NAME.ARGUMENT`. Callers may give a side as a string or a list of strings; the subclass always receives
    `Document`s.

    Attributes:
        name: The method's name in results, flags and saved models.
        training_module: The `TrainableModule` that `train.py --method` trains, for a method that is trained.
        builds_on: The method whose saved model the constructor takes, in the argument named by `checkpoint_option`.
        needs_checkpoint: False if the method also runs without the model that it builds on.
        case_options: Defaults that suit the whole works of casework better than the constructor's own.
        is_costly: Whether a pair takes so long that casework should run few trials.
        gives_leads: Whether `score_candidates` already measures each candidate from the others, so that the scores'
            level tells of an outsider too. Otherwise an open set is decided from their differences alone.
        is_fitted: Whether the scorer needs no `fit`, as when it was loaded from a saved model.

    Example:
        >>> class SameLength(Scorer):
        ...     name = "same_length"
        ...     def score_pairs(self, questioned, known):
        ...         return np.array([-abs(len(q[0].text) - len(k[0].text)) for q, k in zip(questioned, known)])
        >>> SameLength().score_pairs(["Yes."], ["No."]).tolist()
        [-1]
    """

    name: ClassVar[str]
    training_module: ClassVar[Any] = None
    builds_on: ClassVar[str | None] = None
    checkpoint_option: ClassVar[str] = "checkpoint"
    needs_checkpoint: ClassVar[bool] = True
    case_options: ClassVar[Mapping[str, Any]] = {}
    is_costly: bool = False
    gives_leads: bool = False
    is_fitted: bool = False

    def __init_subclass__(cls, **keywords: Any) -> None:
        """Wrap the functions that take sides, so that every method accepts strings and refuses an empty side."""
        super().__init_subclass__(**keywords)
        for name, count in SIDE_ARGUMENTS.items():
            if isfunction(function := vars(cls).get(name)):
                setattr(cls, name, _checking_sides(function, count))

    @classmethod
    def parts(cls, options: Mapping[str, Any]) -> dict[str, str]:
        """Return the names of the other methods that these options need, by the argument that takes each."""
        return {}

    def fit(self, reference: Sequence[Texts]) -> None:  # noqa: B027 - optional: an encoder needs no reference
        """Take a vocabulary, impostors or a cohort from reference authors, one side each."""

    @abstractmethod
    def score_pairs(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> np.ndarray:
        """Return one score for each `questioned[i]` against `known[i]`."""

    def score_matrix(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> Iterator[np.ndarray]:
        """Score all against all, and yield consecutive blocks of rows: `[some questioned, all known]`."""
        known = as_sides(known)
        for block in blocks(as_sides(questioned), max(1, PAIRS_AT_ONCE // len(known))):
            scores = self.score_pairs([texts for texts in block for _ in known], list(known) * len(block))
            yield np.reshape(scores, (len(block), len(known)))

    def score_candidates(self, questioned: Sequence[Texts], candidates: Sequence[Texts]) -> np.ndarray:
        """Return `[questioned, candidates]` for one attribution problem, whose candidates may be set side by side."""
        return np.concatenate(list(self.score_matrix(questioned, candidates)))

    def not_trained_on(self, labelled: Sequence[Item]) -> Sequence[Item]:
        """Return the labelled items that thresholds and weights may be fitted on. By default, all of them.

        A model scores what it trained on too well, so one that holds out a part of a training split returns that part.
        """
        return labelled

    def reads_whole_texts(self, task: str) -> bool:
        """Return whether an encoder scores this task by whole texts, and so on another scale than its cosine's."""
        return False

    def report(self) -> Report:
        """Return counts and sentences about what the method has cut, retried or kept despite a fault."""
        return {}, []

    def get_options(self) -> dict[str, Any]:
        """Return the constructor's arguments, from the attributes of the same names."""
        return {name: getattr(self, name) for name in signature(type(self)).parameters if hasattr(self, name)}

    def save(self, folder: Path) -> None:
        """Write the model, with a `config.json` whose `method` is this scorer's name.

        By default this stores the options alone. A method that is fitted or trained overrides `save` and `load`,
        most easily with `write_model` and `read_model`.

        Raises:
            ConfigError: The options alone would not give the same scorer again.
        """
        options, state = self.get_options(), self._get_state()
        is_plain = all(isinstance(value, str | int | float | list | dict | None) for value in options.values())
        if state is None or not is_plain or len(options) < len(signature(type(self)).parameters):
            raise ConfigError(
                f"{self.name} does not say how it is saved. Define save and load in its class or, if it fits nothing, "
                "keep each constructor argument as a JSON value in an attribute of the same name."
            )
        config, arrays = state
        write_model(folder, self.name, {"options": options, **config}, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote, and return a scorer that needs no further `fit`."""
        with read_model(folder, cls.name) as (config, arrays):
            scorer = cls(**config["options"])
            scorer._set_state(config, arrays)
        return scorer

    def _get_state(self) -> State | None:
        """What `save` stores besides the options. None if the method has fitted values that it does not give here."""
        has_state = type(self).fit is not Scorer.fit or self.training_module or isinstance(self, LearningScorer)
        return None if has_state else ({}, {})

    def _set_state(self, config: dict[str, Any], arrays: Arrays) -> None:  # noqa: B027 - optional
        """Restore what `_get_state` gave."""


def _checking_sides(function: Callable[..., Any], count: int) -> Callable[..., Any]:
    names = list(signature(function).parameters)[1 : 1 + count]

    @wraps(function)
    def call(self: Scorer, *arguments: Any, **keywords: Any) -> Any:
        sides = [as_sides(own) for own in arguments[:count]]
        named = {name: as_sides(keywords[name]) for name in names if name in keywords}
        given = [*sides, *named.values()]
        if function.__name__ != "fit" and not all(map(all, given)):
            raise DataError("A set of texts is empty, so it cannot be scored. Give it at least one document.")
        if function.__name__ == "score_pairs" and not any(given):
            return np.empty(0)  # so that no method needs a case for no pairs
        return function(self, *sides, *arguments[count:], **keywords | named)

    return call


def _as_matrix(vectors: Any) -> np.ndarray:
    if hasattr(vectors, "detach"):  # a tensor, which may have a gradient, a GPU or a type that NumPy lacks
        return vectors.detach().cpu().float().numpy()
    if hasattr(vectors, "toarray"):  # a sparse matrix, as scikit-learn's vectorizers give
        return vectors.astype(np.float32).toarray()
    if isinstance(vectors, list) and vectors and hasattr(vectors[0], "detach"):
        vectors = list(map(_as_matrix, vectors))
    return np.asarray(vectors, np.float32)


class LearningScorer(Scorer):
    """A method with a few weights that are fitted on labelled problems, which are never the ones being scored.

    An evaluation calls `fit`, and then `learn` with problems from another split. To be saved, a subclass defines
    `save` and `load`.

    Example:
        >>> class Shifted(LearningScorer):
        ...     name, shift, seen = "shifted", 0.0, frozenset()
        ...     def learn(self, labelled):
        ...         self.shift = np.mean([len(pair.questioned[0].text) for pair in labelled])
        ...         self.seen = frozenset(tuple(pair.questioned) for pair in labelled)
        ...     def has_learned(self, questioned):
        ...         return tuple(questioned) in self.seen
        ...     def score_pairs(self, questioned, known):
        ...         return np.array([len(texts[0].text) - self.shift for texts in questioned])
        >>> scorer = Shifted()
        >>> scorer.learn([Pair("1", [Document("Yes.")], [Document("No.")], same=True)])
        >>> scorer.score_pairs(["Maybe."], ["No."]).tolist()
        [2.0]
    """

    @abstractmethod
    def learn(self, labelled: Sequence[Labelled]) -> None:
        """Fit the weights on labelled pairs, retrieval problems or attribution problems. It is called after `fit`.

        It must assign new weights and change nothing in place, because each fold learns on a shallow copy.
        """

    @abstractmethod
    def has_learned(self, questioned: Texts) -> bool:
        """Return whether this side was among the questioned sides that `learn` was given."""

    def learns(self, task: str) -> bool:
        """Return whether the method has weights for a task, such as `verification`. By default it has for all."""
        return True


class VectorScorer(Scorer):
    """A method that gives each side one vector, and scores by the cosine. It can be searched with FAISS.

    A subclass needs a `name` and `embed`, and then runs every task.

    Example:
        >>> class Punctuation(VectorScorer):
        ...     name = "punctuation"
        ...     def embed(self, sets):
        ...         return np.array([[1 + sum(d.text.count(c) for d in texts) for c in ",;!"] for texts in sets])
        >>> Punctuation().embed(["Well, well!"]).tolist()
        [[2, 1, 2]]
    """

    @abstractmethod
    def embed(self, sets: Sequence[Texts]) -> np.ndarray:
        """Return one row for each side: an array, a tensor or a list. Any scale will do, but no row may be all 0."""

    def unit_vectors(self, sets: Sequence[Texts]) -> np.ndarray:
        """Return embeddings of length one. A side that occurs several times is embedded once, by one rank.

        Raises:
            ModelError: An embedding is missing, zero or not finite.
        """
        sets = as_sides(sets)
        position = {texts: n for n, texts in enumerate(dict.fromkeys(sets))}
        world = distributed.current()
        world.require_same(([document.text for document in texts] for texts in position), "the texts to embed")
        vectors = world.map(lambda shard: _as_matrix(self.embed(shard)), list(position))
        if vectors.ndim != 2 or len(vectors) != len(position):
            raise ModelError(f"{self.name} embedded {len(position)} sides as {vectors.shape}. Return one row a side.")
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(lengths).all() and lengths.all()):
            raise ModelError(
                f"The {self.name} model gave an embedding that is zero or not finite, which has no cosine. "
                "Use another checkpoint or, in a method of your own, give every text some feature."
            )
        return (vectors / lengths)[[position[texts] for texts in sets]]

    def _both_sides(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> list[np.ndarray]:
        return np.split(self.unit_vectors([*questioned, *known]), [len(questioned)])

    def score_pairs(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> np.ndarray:
        if len(questioned) != len(known):
            raise ValueError(f"Got {len(questioned)} questioned sides for {len(known)} known ones.")
        left, right = self._both_sides(questioned, known)
        return np.einsum("ij,ij->i", left, right)

    def score_matrix(self, questioned: Sequence[Texts], known: Sequence[Texts]) -> Iterator[np.ndarray]:
        left, right = self._both_sides(questioned, known)
        for start in range(0, len(left), BLOCK_ROWS):
            yield left[start : start + BLOCK_ROWS] @ right.T

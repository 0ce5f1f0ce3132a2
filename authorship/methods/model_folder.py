"""The model folder of a classical method: `config.json` and `model.safetensors`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from authorship.errors import StorageError
from authorship.storage import atomic, read_json, write_json

Arrays = Mapping[str, np.ndarray]


def write_model(folder: Path, method: str, config: Mapping[str, Any], arrays: Arrays, version: int = 1) -> None:
    with atomic(folder) as scratch:
        write_json(scratch / "config.json", {"method": method, **config}, version)
        (scratch / "model.safetensors").write_bytes(save({key: np.ascontiguousarray(a) for key, a in arrays.items()}))


@contextmanager
def read_model(folder: Path, method: str, version: int = 1) -> Iterator[tuple[dict[str, Any], Arrays]]:
    """Yield what `write_model` stored. An entry that the caller finds missing or misshapen is reported as damage."""
    config = read_json(folder / "config.json", version)
    if config.get("method") != method:
        raise StorageError(f"{folder} holds a model of method {config.get('method')}, not {method}. Check the path.")
    try:
        yield config, load_file(folder / "model.safetensors")
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise StorageError(f"The model in {folder} is damaged ({error!r}). Restore it or make it again.") from error

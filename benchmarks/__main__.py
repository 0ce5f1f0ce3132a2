"""`make bench`, or `python -m benchmarks NAME...` for some of its rows."""

import argparse
import logging
import time
from importlib import import_module
from typing import Any

import torch

from authorship.errors import AuthorshipError
from authorship.reports.tables import render
from authorship.runs.folder import ROOT
from authorship.runs.provenance import provenance
from authorship.storage import write_json

# The speedup over its peer that each row aims at.
TARGETS = {"embed": 1.5, "train": 1.6, "osst_total": 4.0, "rank": 1.5, "attribute": 2.0}
BENCHMARKS = (*TARGETS, "osst")
OTHER_SETTINGS = {
    "speedup_int8_over_peer": "only ours in int8",
    "speedup_int8_over_peer_int8": "both in int8",
    "speedup_least_memory_over_peer": "both with gradient caching",
    "speedup_over_uncached_peer": "neither with gradient caching",
}
AGAINST_PLAIN = ("speedup", "speedup_same_precision", "share_of_peak", "max_error")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=f"Write {ROOT / 'bench.json'}.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all: {', '.join(BENCHMARKS)}")
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {unknown.pop()!r}")
    modules = {name: import_module(f"benchmarks.{name}") for name in names}
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)  # importing Lightning sets its level
    started = time.monotonic()
    entries, failures = {}, []
    for name, module in modules.items():
        print(f"Timing {name}.", flush=True)
        try:
            entries[name] = module.measure() | {"threads": torch.get_num_threads()}
        except AuthorshipError as error:  # a corpus or model that one row lacks should not cost the others
            failures.append(f"{name} was not timed. {error}")
        write_json(ROOT / "bench.json", entries | {"provenance": provenance(0, started)})
    print(f"\n{summary(entries)}\n\nAll figures are in {ROOT / 'bench.json'}.")
    if failures:
        raise SystemExit("\n".join(failures))


def summary(entries: dict[str, dict[str, Any]]) -> str:
    """The speedups over the peers, and then those over the plain computation."""
    peers = [_against_peer(name, found) for name, found in entries.items() if name in TARGETS]
    others: list[dict[str, Any]] = [
        {"row": name, "settings": OTHER_SETTINGS[key], "speedup": f"{value:.2f}x"}
        for name, found in entries.items()
        for key, value in found.items()
        if key in OTHER_SETTINGS
    ]
    plain: list[dict[str, Any]] = [
        {"row": name} | {key: f"{found[key]:.3g}" for key in AGAINST_PLAIN}
        for name, found in entries.items()
        if found.keys() >= set(AGAINST_PLAIN)
    ]
    tables = {
        "Against the strongest peer:": peers,
        "With other settings:": others,
        "Against the plain float32 computation:": plain,
    }
    return "\n\n".join(f"{title}\n{render(rows)}" for title, rows in tables.items() if rows)


def _against_peer(name: str, found: dict[str, Any]) -> dict[str, Any]:
    return {
        "row": name,
        "speedup": f"{found['speedup_over_peer']:.2f}x",
        "target": f"{TARGETS[name]}x",
        "precision": found["precision"].removeprefix("torch."),
        "in float32": f"{found['speedup_over_peer_float32']:.2f}x",
        "peer": found["peer"],
        "agreement": found["agreement"],
    }


if __name__ == "__main__":
    main()

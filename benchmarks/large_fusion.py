"""Peak memory of `evaluate.py --task retrieval --method fusion` on many targets of real size.

python -m benchmarks.large_fusion RUN DEST/reddit-1k [--targets N] [FLAGS of evaluate.py]

The added targets are random sets of the training comments, so the ranks mean nothing.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from authorship import cli
from benchmarks.memory import peak_gigabytes

COMMENTS = 12


def prepare(source: Path, targets: int, folder: Path) -> None:
    shutil.copytree(source, folder)
    with (source / "data.jsonl").open(encoding="utf-8") as lines:
        texts = [text for line in lines for text in json.loads(line)["syms"] if text.strip()]
    present = (source / "test_targets.jsonl").read_text(encoding="utf-8").strip().split("\n")
    draws = np.random.default_rng(0).integers(len(texts), size=(max(0, targets - len(present)), COMMENTS))
    added = (json.dumps({"author_id": f"added{n}", "syms": [texts[i] for i in row]}) for n, row in enumerate(draws))
    with (folder / "test_targets.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for lines in (present, added) for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkpoint", metavar="RUN")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--targets", type=int, default=20_000)
    arguments, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["AUTHORSHIP_CACHE"] = f"{scratch}/cache"
        prepare(arguments.corpus, arguments.targets, Path(scratch, "data"))
        paths = ["--checkpoint", arguments.checkpoint, "--data.path", f"{scratch}/data", "--output", f"{scratch}/run"]
        if status := cli.main(["evaluate", "--task", "retrieval", "--method", "fusion", *paths, *flags]):
            sys.exit(status)
    print(json.dumps({"targets": arguments.targets, "peak_gb": peak_gigabytes(), "cpu_seconds": time.process_time()}))


if __name__ == "__main__":
    main()

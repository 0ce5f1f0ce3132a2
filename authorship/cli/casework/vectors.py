"""The commands `authorship index`, `search` and `embed`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from authorship.cli.casework.arguments import (
    AUTHORS,
    TEXTS,
    CaseParser,
    known_table,
    paths,
    print_json,
    print_parts,
    warn,
)
from authorship.errors import at_least

if TYPE_CHECKING:
    from authorship.casework.works import Work
    from authorship.search.index import Recall

CAUTION = "These are cosines, and someone is always nearest. To weigh the evidence, run attribute on these authors."
STILL_EXACT = "It is searched exactly for now. Approximation takes 1,000 authors or more, and is tried as it grows."


def index(argv: Sequence[str]) -> None:
    parser = CaseParser("index", "Make an index of authors, or add to one.")
    parser.add_argument("path", metavar="PATH", help=AUTHORS)
    parser.add_argument("--output", required=True, metavar="INDEX", help="the index's folder")
    parser.add_argument(
        "--approximate", action="store_true", help="for very many authors: far faster, but misses a few"
    )
    asked, settings = parser.read(argv, "sketch")
    from authorship.casework.case import known_authors
    from authorship.casework.index import FILE, add
    from authorship.reports.casework.wording import counted
    from authorship.storage import require_writable

    if not (output := Path(asked.output)).is_file():  # `add` has a better message for that
        require_writable(output / FILE)
    reader = settings.reader()
    works = reader.authors(asked.path, several=False)
    added, known = add(output, works, settings, asked.approximate), known_authors(works)
    warn(reader.warnings)
    if asked.json:
        print_json(asdict(added) | {"known": list(map(asdict, known))} | _files("known", works))
    else:
        print_parts(
            *known_table(known, "author"),
            f"Added {counted(added.works, 'work')}; {added.repeated:,} {'was' if added.repeated == 1 else 'were'} "
            f"there already. {asked.output} holds {counted(added.authors, 'author')}.",
            *([_about_recall(added.recall) if added.recall else STILL_EXACT] if added.is_approximate else []),
        )


def search(argv: Sequence[str]) -> None:
    parser = CaseParser("search", "Find the indexed authors who are most like each file.")
    parser.add_argument("files", nargs="+", metavar="FILE", help=f"{TEXTS}; or a folder or zip of them")
    parser.add_argument("--index", required=True, metavar="INDEX", help="what `authorship index` made")
    parser.add_argument("--top", type=int, default=10, metavar="N", help="how many authors to list (10)")
    parser.add_argument("--exact", action="store_true", help="compare with every author of an approximate index")
    asked, settings = parser.read(argv, "sketch")
    at_least(1, "--top", asked.top)
    from authorship.casework import index as stored

    reader = settings.reader()
    works = reader.texts(paths(asked.files), "questioned text")
    found = stored.search(Path(asked.index), works, asked.top, settings, asked.exact)
    hits = [list(map(asdict, own)) for own in found]
    recall = None if asked.exact else stored.about(Path(asked.index)).recall
    warn(reader.warnings)
    if asked.json:
        documents = [{"document": work.name, "candidates": own} for work, own in zip(works, hits, strict=True)]
        print_json({"documents": documents, "recall": asdict(recall) if recall else None} | _files("questioned", works))
    else:
        tables = (part for work, own in zip(works, hits, strict=True) for part in (work.name, own))
        print_parts(*tables, *([_about_recall(recall)] if recall else []), CAUTION)


def embed(argv: Sequence[str]) -> None:
    parser = CaseParser("embed", "Write one unit vector for each work or author.")
    parser.add_argument("path", metavar="PATH", help=f"one text, a folder of texts, or {AUTHORS}")
    parser.add_argument("--output", required=True, metavar="FILE", help="a new .csv, .jsonl, .npy, .npz or .parquet")
    parser.add_argument("--by", choices=("work", "author"), default="work", help="what a vector stands for (work)")
    asked, settings = parser.read(argv, "sketch")
    from authorship.casework import export, vectors
    from authorship.casework.works import by_author
    from authorship.search.exact import unit

    export.require_writable(output := Path(asked.output))
    reader = settings.reader()
    works = reader.authors(asked.path, several=False) if asked.by == "author" else reader.anything(Path(asked.path))
    groups = list(by_author(works).values()) if asked.by == "author" else [[work] for work in works]
    model = vectors.vector_model(settings, works)
    authors = [own[0].author or "" for own in groups]
    names = authors if asked.by == "author" else [work.name for work in works]
    export.write_vectors(output, names, authors, found := unit(vectors.summed_vectors(model, groups)))
    warn(reader.warnings)
    if asked.json:
        print_json({"method": model.name, "dimensions": found.shape[1], "names": names} | _files("known", works))
    else:
        print_parts(f"Wrote {len(found):,} {model.name} vectors of {found.shape[1]:,} numbers to {output}.")


def _about_recall(recall: "Recall") -> str:
    return (
        f"The search is approximate. For {recall.queries:,} indexed authors, it found {recall.mean:.1%} of their "
        f"{recall.k} nearest others. `search --exact` misses none."
    )


def _files(role: str, works: Sequence["Work"]) -> dict[str, Any]:
    from authorship.casework.case import files_read

    return {"files": [asdict(file) for file, own in files_read(role, works) if own[0].path]}

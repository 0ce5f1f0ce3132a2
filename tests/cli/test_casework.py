"""The commands on a user's own files."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from authorship.casework import index
from tests.language_models import backwards, serving
from tests.writers import library, save, write


@pytest.fixture
def case(command):
    save(Path("known"), library("abc", works=3))
    save(Path("others"), library("stuvwxyz", works=2))
    for author in "abd":
        Path(f"{author}.txt").write_text(write(author, 9) + "\n\n" + write(author, 10))
    return command


def test_the_json_has_its_documented_shape(case):
    documents = json.loads(case("attribute", "b.txt", "a.txt", "--known", "known", "--json").out)["documents"]
    assert [(one["document"], one["author"]) for one in documents] == [("b.txt", "b"), ("a.txt", "a")]
    assert {"author", "score", "probability"} <= documents[0]["candidates"][0].keys() and "warnings" in documents[0]
    found = json.loads(case("verify", "a.txt", "--known", "known/a", "--background", "others", "--json").out)
    assert found["log10_lr"] > 0 and {"verdict", "score", "warnings"} <= found.keys()
    assert len(json.loads(case("changes", "a.txt", "--json").out)["boundaries"]) == 1


def test_a_name_stays_text_in_the_terminal(case):
    Path("known/a").rename("known/[red]a\x1b[2J")
    found = case("attribute", "a.txt", "--known", "known")
    assert "a.txt: [red]a\\x1b[2J" in found.out and "\x1b" not in found.out + found.err
    assert (
        "Did the known author write a.txt?" in case("verify", "a.txt", "--known", "known/b").out
        and "No change of author" in case("changes", "a.txt").out
    )


def test_the_terminal_follows_the_order_of_the_report_and_both_take_the_details(case):
    flags = ["--case_reference", "2026/14", "--examiner", "Ex\x1b[2J", "--date", "2026", "--no-texts"]
    flags += ["--proposition", "A wrote: both.", "--proposition=[b] did", "--report", "r.html"]
    found = case("attribute", "a.txt", "--known", "known", *flags, "b.txt")
    head = ["Case reference: 2026/14", "Examiner: Ex\\x1b[2J", "Date: 2026", "1: A wrote: both.", "2: [b] did"]
    order = [*head, "Who wrote each of these 2", "1 to a and 1 to b", "By a", "By b", "How strong", "How often right"]
    assert (places := [found.out.index(part) for part in order]) == sorted(places)
    assert found.err.count("warning: (") == found.err.count("What to do: ") > 0
    report = Path("r.html").read_text()
    assert all(part.split(": ", 1)[1] in report for part in head) and write("a", 9)[:40] not in report


def test_a_checkpoint_joins_the_ngrams(case, train):
    run = train().run
    found = json.loads(
        case("attribute", "a.txt", "--known", "known", "--checkpoint", run, "--json", "--report", "r.html").out
    )
    assert (found["method"], found["documents"][0]["candidates"][0]["author"]) == ("fusion", "a")
    assert "model.safetensors" in Path("r.html").read_text()
    flags = ["--known", "known/a", "--background", "others", "--checkpoint", run, "--json"]
    assert json.loads(case("verify", "a.txt", *flags).out)["log10_lr"] > 0


def test_osst_takes_its_options(case, language_model):
    with serving(backwards) as (address, _):
        flags = ["--osst.model", language_model, f"--osst.neutralizer.server={address}", "--osst.max_tokens", 8]
        found = json.loads(case("attribute", "a.txt", "--known", "known", "--method", "osst", *flags, "--json").out)
    assert found["method"] == "osst" and any("were cut" in one for one in found["documents"][0]["warnings"])


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ("attribute a.txt", "--known"),
        ("attribute gone.txt --known known", "no file gone.txt"),
        ("attribute a.txt --known known/a", "author_title.txt"),
        ("attribute a.txt --known known --method svm", "no method 'svm'"),
        ("attribute a.txt --known known --method luar", "--checkpoint"),
        ("attribute a.txt --known known --osst.anchors 1", "no option of the method ngram"),
        ("attribute a.txt --known known --report a.txt", ".html"),
        ("attribute a.txt --known known --save_texts known", "holds files already"),
        ("verify a.txt --known known/a --no_texts", "Add --report"),
        (f"changes a.txt --examiner {'x' * 201}", "Shorten it to 200"),
        ("index known --output others", "more than an index"),
        ("search a.txt --index known", "is no index"),
        ("embed known --output a.txt", "names no format"),
    ],
)
def test_mistakes_are_named(case, argv, message):
    assert message in case(*argv.split(), status=2).err


def nearest(case, *flags):
    found = json.loads(case("search", "a.txt", "d.txt", "--index", "index", "--json", *flags).out)["documents"]
    return [[(hit["author"], round(hit["score"], 4)) for hit in one["candidates"]] for one in found]


def test_an_index_grows_and_refuses_another_model(case, train):
    case("index", "known", "--output", "index")
    before = nearest(case)
    assert before[0][0][0] == "a" and len(before[0]) == 3
    assert "Added 0 works; 9 were there" in case("index", "known", "--output", "index").out
    case("index", save(Path("more"), library("d")), "--output", "index")
    after = nearest(case)
    assert after[1][0][0] == "d" and set(before[0]) < set(after[0])
    case("index", "more", "--output", "index", "--sketch.dimensions", 8192)
    assert "leave out --no_quotations" in case("search", "a.txt", "--index", "index", "--no_quotations", status=2).err
    run = train().run
    for argv in (["index", "others", "--output"], ["search", "a.txt", "--index"]):
        assert "another model" in case(*argv, "index", "--checkpoint", run, status=2).err
    assert nearest(case) == after


def test_an_index_holds_its_encoder(case, train):
    run, other = train().run, train("--seed", 1).run
    case("index", "known", "--output", "index", "--checkpoint", run)
    found = nearest(case, "--checkpoint", run / "model")
    run.rename("moved")
    assert nearest(case) == found
    assert "another model" in case("search", "a.txt", "--index", "index", "--checkpoint", other, status=2).err


def test_an_index_joins_an_encoder_with_the_ngrams(case, train):
    run, other = train().run, train("--seed", 1).run
    joined = ["--method", "sketch", "--checkpoint", run]
    case("index", "known", "--output", "index", *joined)
    case("index", save(Path("more"), library("d")), "--output", "index", *joined)
    found = nearest(case)
    assert [hits[0][0] for hits in found] == ["a", "d"] and nearest(case, "--checkpoint", run) == found
    assert "another model" in case("search", "a.txt", "--index", "index", "--checkpoint", other, status=2).err
    assert "8,368 numbers" in case("embed", "known", "--output", "v.npy", "--checkpoint", "index/model").out
    Path("index/model/encoder/model.safetensors").write_bytes((other / "model/model.safetensors").read_bytes())
    assert "not the model that made" in case("search", "a.txt", "--index", "index", status=2).err
    evaluated = case("evaluate", "--task", "retrieval", "--split", "train", *joined).results
    assert evaluated["method"] == "sketch" and any("was trained on" in note for note in evaluated["notes"])


def test_an_interrupted_index_leaves_the_old_one_whole(case, monkeypatch):
    case("index", "known", "--output", "index")
    before = nearest(case)

    def half_written(arrays, path):
        path.write_bytes(bytes(100))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(index.index_file, "save_file", half_written)
        case("index", "others", "--output", "index", status=130)
    assert nearest(case) == before
    (file := Path("index", index.FILE)).write_bytes(file.read_bytes()[:-5])
    assert "damaged" in case("search", "a.txt", "--index", "index", status=2).err


def test_vectors_are_exported_and_a_formula_stays_text(case):
    Path("known/a").rename("known/=1+1")
    for suffix in ("csv", "npz", "npy", "parquet", "jsonl"):
        case("embed", "known", "--output", f"v.{suffix}", "--by", "author")
    _, *rows = csv.reader(Path("v.csv").read_text(encoding="utf-8-sig").splitlines())
    stored = np.load("v.npz")
    assert [row[1] for row in rows] == ["'=1+1", "b", "c"] and stored["authors"].tolist() == ["=1+1", "b", "c"]
    assert np.array([row[2:] for row in rows], float) == pytest.approx(stored["vectors"], abs=1e-6)
    assert np.linalg.norm(np.load("v.npy"), axis=1) == pytest.approx(1, abs=1e-5)
    assert "Wrote 3 " in case("embed", "known/b", "--output", "b.npy").out


def test_help_imports_nothing_heavy():
    code = "import atexit, os, sys; from authorship.cli import main; "
    code += "atexit.register(lambda: os._exit('numpy' in sys.modules)); main(sys.argv[1:])"
    for argv in (["--help"], ["attribute", "--help"], ["index", "--help"]):
        subprocess.run([sys.executable, "-c", code, *argv], check=True, capture_output=True)

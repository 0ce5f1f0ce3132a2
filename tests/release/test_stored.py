"""What earlier releases stored opens with the present code, and scores as it did."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from tests import writers
from tests.release import jobs
from tests.release.driver import run, run_until_stopped
from tests.release.jobs import FIRST, LAST

RAW = ("id", "score", "best", "rank", "top_authors", "top_scores")
DECIDED = (*RAW, "predicted", "decision", "answer", "probability", "log10_lr")
EVALUATIONS = jobs.evaluations(LAST)
WITH_NGRAMS = [name for name in EVALUATIONS if name.startswith(("ngram", "fusion"))]
WHOLE_TEXTS, PAPER = ("luar-verification", "luar-attribution"), ["--luar.whole_texts", "false"]
NOT_SAVED = {"luar": ["--luar.precision", "32-true", *PAPER]}  # an encoder's folder holds neither

each_release = pytest.mark.parametrize("release", [LAST, FIRST], ids=lambda release: release.name)


def results(folder):
    return json.loads(Path(folder, "results.json").read_text())


def assert_evaluates_like(old, *argv, keys=RAW):
    run(*argv, "--output", "new")
    assert results("new")["data"]["fingerprint"] == results(old)["data"]["fingerprint"]
    found, expected = (Path(folder, "predictions.jsonl").read_text().splitlines() for folder in ("new", old))
    for row, old_row in zip(map(json.loads, found), map(json.loads, expected), strict=True):
        assert old_row.keys() & {"score", "top_scores"}
        assert row.keys() >= old_row.keys()
        for key in old_row.keys() & keys:
            is_float = np.asarray(old_row[key]).dtype == float
            margin = 1e-5 if key == "log10_lr" else 1e-6  # a calibration's slope magnifies float32's rounding
            wanted = pytest.approx(old_row[key], rel=1e-5, abs=margin) if is_float else old_row[key]
            assert row[key] == wanted, (key, old_row["id"])
    assert results("new").keys() >= results(old).keys()
    assert results("new")["metrics"].keys() >= results(old)["metrics"].keys()


@pytest.mark.parametrize("name", [name for name in EVALUATIONS if name not in WITH_NGRAMS])
def test_a_seeded_evaluation_gives_the_same_raw_scores(name):
    assert_evaluates_like(LAST / name, *EVALUATIONS[name], *PAPER * (name in WHOLE_TEXTS))
    assert results("new")["model"]["recipe"] == results(LAST / name)["model"]["recipe"]


@pytest.mark.parametrize("name", [name for name in WITH_NGRAMS if name != "fusion-attribution"])
def test_freshly_fitted_ngrams_give_the_same_raw_scores_with_the_earlier_settings(name):
    """A fresh fusion has no option for the earlier classifier. A saved one keeps it."""
    earlier = ["--ngram.classifier", "pooled", "--ngram.normalization", "nearest"]
    earlier = earlier if name.startswith("ngram") else ["--fusion.whole_texts", "false"]
    assert_evaluates_like(LAST / name, *EVALUATIONS[name], *earlier)


@pytest.mark.parametrize("name", sorted({*WITH_NGRAMS, *(name for name in EVALUATIONS if "verification" in name)}))
def test_a_saved_method_scores_as_it_did(name):
    method, _, task = name.partition("-")
    flags = [*jobs.TASKS[task], *NOT_SAVED.get(method, [])]
    assert_evaluates_like(LAST / name, "evaluate", *flags, "--checkpoint", LAST / name)


@pytest.mark.parametrize("task", jobs.TASKS)
@pytest.mark.parametrize("method", jobs.VERSION_1)
def test_a_version_1_model_scores_as_it_did(method, task):
    old = FIRST / f"{method}-{task}"
    assert json.loads((old / "model/config.json").read_text())["format_version"] == 1
    assert_evaluates_like(old, "evaluate", *jobs.TASKS[task], *NOT_SAVED.get(method, []), "--checkpoint", old / "model")


@each_release
@pytest.mark.parametrize("part", ["", "model", "checkpoints/best.ckpt"])
def test_a_run_opens_with_its_own_data_and_split(release, part):
    flags = ["--task", "retrieval", "--checkpoint", release / "run" / part, "--luar.precision", "32-true"]
    assert_evaluates_like(release / "luar-retrieval", "evaluate", *flags)


@each_release
def test_a_stopped_run_resumes_to_the_weights_of_the_releases_own_resume(release):
    assert torch.load(release / "stopped/checkpoints/last.ckpt", weights_only=True)["global_step"] == 3
    shutil.copytree(release / "stopped", "run")
    run("train", "--resume", "run")
    both = (Path("run"), release / "resumed")
    last = [torch.load(one / "checkpoints/last.ckpt", weights_only=True)["state_dict"] for one in both]
    torch.testing.assert_close(*last, rtol=0, atol=0)
    torch.testing.assert_close(*(load_file(one / "model/model.safetensors") for one in both), rtol=0, atol=0)
    for key in ("steps", "exported_step", "data"):
        assert results("run")[key] == results(release / "resumed")[key]
    assert results("run")["metrics"] == pytest.approx(results(release / "resumed")["metrics"])


@pytest.mark.parametrize("name", jobs.REREAD)
def test_a_run_whose_files_are_now_read_differently_resumes_and_keeps_its_split(name):
    unbroken = LAST / f"unbroken-{name}"
    shutil.copytree(LAST / f"stopped-{name}", "run")
    run_until_stopped(2, "train", "--resume", "run")
    run("train", "--resume", "run")
    weights = (load_file(one / "model/model.safetensors") for one in (Path("run"), unbroken))
    torch.testing.assert_close(*weights, rtol=0, atol=0)
    assert results("run")["data"] == results(unbroken)["data"]
    run("evaluate", "--task", "retrieval", "--checkpoint", unbroken, "--output", "own")
    run(*jobs.TRAIN, "--data.path", jobs.INPUTS / jobs.REREAD[name], "--trainer.max_steps", 0, "--output", "new")
    old, own, new = (results(one)["data"]["sets"][0]["splits"] for one in (unbroken, "own", "new"))
    assert old == own != new


def test_such_a_run_does_not_resume_on_changed_files():
    shutil.copytree(LAST / "stopped-folder", "run")
    copy = shutil.copytree(jobs.INPUTS / "documents", Path("documents").absolute())
    config = Path("run/config.yaml")
    config.write_text(config.read_text().replace(str(jobs.INPUTS / "documents"), str(copy)))
    (copy / "writer0/000.txt").write_text("Another text.")
    run("train", "--resume", "run", status=2)


@each_release
def test_training_goes_on_from_a_finished_run(release):
    run(*jobs.TRAIN, "--init", release / "run", "--trainer.max_steps", 0, "--output", "new")
    torch.testing.assert_close(*(load_file(one / "model/model.safetensors") for one in (Path("new"), release / "run")))


@pytest.mark.parametrize("name", jobs.CALIBRATED)
def test_a_stored_calibration_decides_as_it_did(name):
    flags = [*jobs.CALIBRATED[name], "--method", "tfidf", "--calibration", LAST / f"calibration-{name}"]
    assert_evaluates_like(LAST / f"calibrated-{name}", "evaluate", *flags, keys=DECIDED)


@pytest.mark.parametrize("method", jobs.VERSION_1)
def test_a_stored_calibration_selects_the_protocol_that_it_was_fitted_with(method):
    old = LAST / f"{method}-verification"
    stored = json.loads((old / "calibration.json").read_text())
    assert stored["fitted_on"] and "whole_texts" not in stored
    assert_evaluates_like(old, *EVALUATIONS[old.name], "--calibration", old, keys=DECIDED)


def hits(printed):
    return [{hit["author"]: hit["score"] for hit in one["candidates"]} for one in json.loads(printed)["documents"]]


@each_release
@pytest.mark.parametrize("method", ["sketch", "luar"])
def test_an_index_is_searched_and_added_to(records, release, method):
    shutil.copytree(release / f"index-{method}", "index")
    expected = hits(records[release]["printed"][f"search-{method}"])
    named = ["--checkpoint", release / "run"] if method == "luar" else ["--method", "sketch"]
    assert json.loads(run("index", jobs.INPUTS / "known", "--output", "index", "--json", *named))["works"] == 0
    assert hits(run(*jobs.SEARCH, "index")) == [pytest.approx(one, abs=1e-5) for one in expected]
    run("index", writers.save(Path("more"), writers.library("d")), "--output", "index")
    for found, before in zip(hits(run(*jobs.SEARCH, "index", "--top", 4)), expected, strict=True):
        assert np.isfinite(found.pop("d"))
        assert found == pytest.approx(before, abs=1e-5)


def test_old_and_new_evaluations_are_compared():
    run(*EVALUATIONS["delta-verification"], "--output", "new")
    assert "delta" in run("compare", LAST / "tfidf-verification", "new")

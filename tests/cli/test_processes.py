"""Two processes give what one gives, and fail as one does."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
import torch

from authorship import LuarModule
from authorship.methods.luar.scorer import LuarScorer
from tests import processes, tiny
from tests.language_models import backwards, serving
from tests.processes import assert_same_log, assert_same_run, before, results, rows, run, signal_in_step

TRAIN = ["train", "--config", "tiny.yaml", "--model.dropout=false", "--model.excerpts.tokens=8"]
NINE_EPISODES = ["--model.sampler=authorship.EpisodeSampler", "--model.sampler.authors=3", "--model.sampler.episodes=3"]

pytestmark = pytest.mark.usefixtures("command")  # for its folder and its tiny.yaml


def no_plots():
    sys.modules["authorship.reports.plots"].draw = lambda *_: []


def succeeds(*argv, faults=(), **options):
    outcome = run(*argv, faults=[(no_plots,), *faults], **options)
    assert set(outcome.statuses) == {0} and "Warning" not in outcome.err, outcome.err
    return outcome


def assert_one_message(outcome, words):
    assert (outcome.err.count("error:"), "Traceback" in outcome.err) == (1, False), outcome.err
    assert words in outcome.err.split("error:")[1]


def assert_same_evaluation(one, two):
    assert results(two)["provenance"]["processes"] == 2
    assert results(two)["metrics"] == pytest.approx(results(one)["metrics"], abs=1e-5)
    found, wanted = ([json.loads(line) for line in (Path(r) / "predictions.jsonl").open()] for r in (two, one))
    for record, other in zip(found, wanted, strict=True):
        for key in {"id", "rank", "score", "top_scores"} & set(other):
            assert record[key] == pytest.approx(other[key], abs=1e-5)


@pytest.mark.parametrize(("cache", "norm"), [("true", "true"), ("false", "false")])
def test_the_loss_and_the_gradients_are_those_of_one_process(cache, norm):
    model = [f"--model.gradient_cache={cache}", f"--model.batch_norm={norm}", "--model.chunk_tokens=64"]
    model += ["--model.activation_memory=0"]
    flags = [*TRAIN, *NINE_EPISODES, *model, "--model.loss.temperature=0.5", "--model.learning_rate=1e-5"]
    succeeds(*flags, "--output", "one", faults=[(processes.keep_gradients, "one.pt")])
    both = succeeds(*flags, tasks=2, faults=[(processes.keep_gradients, "two.pt")], only=1)
    assert (both.out.count("Trained 2 steps"), both.err.count("Training for")) == (1, 1)
    [two] = Path("lightning_logs/tiny").iterdir()
    gradients = torch.load("one.pt")
    assert gradients["encoder.backbone.encoder.layer.0.output.dense.weight"].abs().max() > 1e-4
    torch.testing.assert_close(torch.load("two.pt"), gradients, atol=1e-5, rtol=1e-5)
    assert_same_log(two, "one")


def test_the_devices_flag_starts_its_own_processes():
    succeeds(*TRAIN, *NINE_EPISODES, "--model.learning_rate=1e-5", "--output", "one")
    both = succeeds(*TRAIN, *NINE_EPISODES, "--model.learning_rate=1e-5", "--output", "two", "--trainer.devices", 2)
    assert (both.out.count("Trained 2 steps"), results("two")["provenance"]["processes"]) == (1, 2)
    assert_same_log("two", "one")
    evaluate = ["evaluate", "--task=retrieval", "--checkpoint=two", "--luar.precision=32-true", "--limit=7"]
    succeeds(*evaluate, "--output", "alone")
    assert "ignored" not in succeeds(*evaluate, "--output", "shared", "--trainer.devices", 2).err
    assert_same_evaluation("alone", "shared")


def test_torchrun_needs_no_flag():
    succeeds(*TRAIN, "--model.learning_rate=1e-5", "--output", "one")
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    launcher += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    command = [*launcher, processes.ROOT / "train.py", *TRAIN[1:], "--model.learning_rate=1e-5"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=processes.PATIENCE)
    assert (done.returncode, done.stdout.count("Trained 2 steps")) == (0, 1), done.stderr
    [two] = Path("lightning_logs/tiny").iterdir()
    assert results(two)["provenance"]["processes"] == 2
    assert_same_log(two, "one")


def count_embedded():
    real = LuarScorer.embed

    def counted(scorer, sets):
        with Path(f"embedded-{os.environ.get('SLURM_PROCID', 'alone')}").open("a") as file:
            file.writelines(f"{[document.text for document in texts]}\n" for texts in sets)
        return real(scorer, sets)

    LuarScorer.embed = counted


@pytest.mark.parametrize(("task", "limit", "odd_sets"), [("retrieval", 7, 1), ("verification", 13, 0)])
def test_each_set_is_embedded_by_one_process(train, task, limit, odd_sets):
    train("--trainer.max_steps", 0)
    flags = ["evaluate", "--task", task, "--luar.precision=32-true", "--luar.whole_texts=false", "--limit", limit]
    succeeds(*flags, "--output", "one", faults=[(count_embedded,)])
    assert succeeds(*flags, "--output", "two", tasks=2, faults=[(count_embedded,)]).out.count("Evaluating") == 1
    alone, first, second = (Path(f"embedded-{name}").read_text().splitlines() for name in ("alone", 0, 1))
    assert (sorted(first + second), len(first) - len(second)) == (sorted(alone), odd_sets)
    assert_same_evaluation("one", "two")


def test_whole_texts_are_shared_out_and_one_process_saves(train):
    train("--trainer.max_steps", 0)
    flags = ["evaluate", "--task=attribution", "--method=fusion", "--fusion.precision=32-true", "--save_model"]
    succeeds(*flags, "--output", "one")
    succeeds(*flags, "--output", "two", tasks=2)
    assert results("two")["metrics"] == pytest.approx(results("one")["metrics"])
    assert Path("two/model/config.json").exists()


def cached(folder):
    with closing(sqlite3.connect(*Path(folder).glob("llm/log-*.sqlite"))) as database:
        return {key for (key,) in database.execute("SELECT key FROM entries")}


def test_osst_shares_its_work_without_a_shared_cache(language_model, corpus):
    data = ["--data.path", corpus, "--data.side_documents=1", "--task=verification", "--method=osst"]
    with serving(backwards) as (address, requests):
        osst = ["--osst.model", language_model, "--osst.dtype=float32", "--osst.neutralizer.server", address]
        flags = ["evaluate", *data, *osst, "--osst.anchors=1", "--osst.max_texts=1", "--limit=7"]
        succeeds(*flags, "--output", "one", variables=lambda _: {"AUTHORSHIP_CACHE": "alone"})
        asked = sorted(map(str, requests))
        requests.clear()
        succeeds(*flags, "--output", "two", tasks=2, variables=lambda rank: {"AUTHORSHIP_CACHE": f"cache-{rank}"})
        assert sorted(map(str, requests)) == asked
        requests.clear()
        # Now only the second machine holds the answers.
        succeeds(*flags, "--output", "again", tasks=2, variables=lambda r: {"AUTHORSHIP_CACHE": ["new", "alone"][r]})
        assert not requests
    assert set() < cached("cache-1") < cached("cache-0") == cached("alone")
    assert_same_evaluation("one", "two")
    assert_same_evaluation("one", "again")


def clock_runs(seconds_a_step):
    """On the first rank. The second one's runs ten times as fast."""
    steps, real = [], time.monotonic
    pace = seconds_a_step * (10 if os.environ["SLURM_PROCID"] == "1" else 1)
    LuarModule.on_before_zero_grad = lambda *_: steps.append(1)
    time.monotonic = lambda: pace * len(steps) + real() / 1e6


def keep_weights():
    LuarModule.on_train_end = lambda module: torch.save(module.state_dict(), f"weights-{module.global_rank}.pt")


@pytest.mark.parametrize(
    ("flag", "validated"), [("--validations=2", [9, 11]), ("--trainer.val_check_interval=00:00:22:00", [4, 9, 11])]
)
def test_the_first_process_keeps_the_time(flag, validated):
    limits = ["--trainer.max_steps=-1", "--trainer.max_time=00:01:00:00", "--model.schedule.decay=linear", flag]
    succeeds(*TRAIN, *limits, "--output", "run", tasks=2, faults=[(clock_runs, 301), (keep_weights,)])
    assert [row["step"] for row in rows("run") if "validation/mrr" in row] == validated
    torch.testing.assert_close(torch.load("weights-0.pt"), torch.load("weights-1.pt"), atol=0, rtol=0)


def test_a_signal_or_a_kill_of_one_process_stops_both_and_they_resume():
    flags = [*TRAIN, *NINE_EPISODES, "--model.dropout=true", "--trainer.max_steps=8", "--save_every_steps=2"]
    succeeds(*flags, "--output", "whole", tasks=2)
    stopped = run(*flags, "--output", "run", tasks=2, faults=[(signal_in_step, 1, signal.SIGTERM)], only=1)
    assert (stopped.statuses, stopped.err.count("saved after step 1")) == ([143, 143], 1), stopped.err
    killed = run("train", "--resume", "run", tasks=2, faults=[(signal_in_step, 4, signal.SIGKILL)], only=1)
    assert killed.statuses == [2, -signal.SIGKILL]
    assert_one_message(killed, "Another process")
    assert "after step 3" in succeeds("train", "--resume", "run", tasks=2).err
    assert_same_run("run", "whole")


def other_data():
    tiny.write(Path("elsewhere/own.jsonl"), tiny.rows(seed=1))
    Path("elsewhere/tiny.yaml").write_text(Path("tiny.yaml").read_text())
    os.chdir("elsewhere")


MISTAKES = {
    "of both": (["--trainer.max_step=1"], [], None, "Did you mean"),
    "of the first": (["--output=tiny.yaml"], [], None, "never overwrites"),
    "of the second": (["--config=tiny.yaml"], [(os.chdir, "/")], 1, "no config tiny.yaml"),
    "other data": (["--data.path=own.jsonl"], [(other_data,)], 1, "processes differ"),
    "too many devices": (["--trainer.devices=3"], [], None, "does not fit 2 processes"),
    "a full disk": ([], [(processes.disk_fills_in_step, 1)], 0, "File too large"),
}


@pytest.mark.parametrize("case", MISTAKES)
def test_a_mistake_is_told_once_and_ends_both(case):
    flags, faults, only, words = MISTAKES[case]
    tiny.write(Path("own.jsonl"), tiny.rows())
    outcome = run(*TRAIN, *flags, tasks=2, faults=faults, only=only)
    assert (outcome.statuses, outcome.out) == ([2, 2], ""), outcome.err
    assert_one_message(outcome, words)


def stuck_or_killed():
    if os.environ["SLURM_PROCID"] == "0":
        processes.signal_before(LuarModule, "on_train_batch_end", 1, signal.SIGKILL)
    else:
        sys.modules["authorship.runs.cluster.failures"].GRACE_SECONDS = 0
        before(LuarModule, "on_before_optimizer_step", 1, threading.Event().wait)


def test_a_process_that_waits_on_a_dead_one_ends():
    """As in a collective call on a GPU, which a dead peer does not end."""
    assert run(*TRAIN, tasks=2, faults=[(stuck_or_killed,)]).statuses == [-signal.SIGKILL, 2]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--trainer.num_nodes=2"], "neither torchrun nor srun"),
        (["--trainer.devices=0"], "cannot give"),
        (["--trainer.devices=2", "--trainer.strategy=ddp_spawn"], "plain DDP"),
        (["--trainer.devices=2", "--data.path=gone.csv"], "gone.csv"),
    ],
)
def test_a_mistake_shows_before_any_process_is_started(train, monkeypatch, flags, words):
    monkeypatch.delattr("authorship.runs.cluster.launch._start_ranks")
    assert words in train(*flags, status=2).err

"""A GPU gives what the CPU gives. These tests skip without one."""

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM

from authorship import Document, LuarModule
from authorship.cli import main
from authorship.methods.llm.causal import CausalModel
from authorship.methods.luar.scorer import LuarScorer
from authorship.methods.osst.transfer import Restyling, token_log_probabilities
from benchmarks import plain
from tests import tiny
from tests.language_models import TEXTS
from tests.processes import assert_same_log, results

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture
def train(backbone, corpus, tmp_path):
    def run(name, *flags):
        (tmp_path / "recipe.yaml").write_text("trainer: {max_steps: 3}")
        data = ["--data.path", corpus, "--data.validation=6", "--data.test=8"]
        model = ["--model.backbone", backbone, "--model.dropout=false", "--model.loss.temperature=0.5"]
        model += ["--model.activation_memory=0", "--model.chunk_tokens=512"]  # so that the gradient cache runs
        recipe = ["--config", str(tmp_path / "recipe.yaml"), *data, *model]
        assert main(["train", *recipe, "--output", str(tmp_path / name), *flags]) == 0
        return tmp_path / name

    return run


@pytest.mark.parametrize(("precision", "tolerance"), [("32-true", 1e-4), ("auto", 0.05)])
def test_embeddings(backbone, tmp_path, monkeypatch, precision, tolerance):
    LuarModule(backbone).export(tmp_path / "model")
    sets = [[Document(row["text"]) for row in tiny.rows(1, size, seed=size)] for size in (1, 5, 12)]
    found = LuarScorer(str(tmp_path / "model"), precision=precision).embed(sets)
    monkeypatch.setattr("authorship.methods.luar.scorer.best_device", lambda: torch.device("cpu"))
    wanted = LuarScorer(str(tmp_path / "model"), precision="32-true").embed(sets)
    np.testing.assert_allclose(found, wanted, atol=tolerance)


def test_training_in_float32(train):
    runs = [train(name, "--trainer.accelerator", name, "--trainer.precision=32-true") for name in ("cpu", "cuda")]
    assert_same_log(*runs, tolerance=1e-3)


def test_training_is_in_mixed_precision_by_default(train):
    assert results(train("run"))["precision"] in ("bf16-mixed", "16-mixed")


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two GPUs")
def test_training_on_two_gpus(train):
    runs = [train(count, "--trainer.devices", count, "--trainer.precision=32-true") for count in "12"]
    assert_same_log(*runs, tolerance=1e-3)


def test_osst_scores(language_model, empty_cache):
    model, reference = CausalModel(language_model, "float32"), AutoModelForCausalLM.from_pretrained(language_model)
    example, *targets = (Restyling(text.lower(), text) for text in TEXTS)
    found = token_log_probabilities(model, [(target, example) for target in targets], 256)
    for target in targets:
        wanted = plain.osst_log_probs(reference, model.tokenizer, target, example)
        np.testing.assert_allclose(found[target, example], wanted, atol=1e-3)

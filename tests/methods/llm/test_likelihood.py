from itertools import product

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from authorship.errors import ConfigError, ModelError
from authorship.methods.cpu_layers import is_x86
from authorship.methods.hardware import best_device
from authorship.methods.llm import likelihood
from authorship.methods.llm.causal import CausalModel
from authorship.methods.llm.packed import can_pack
from authorship.methods.llm.prefix import Prefix
from authorship.methods.osst.transfer import Restyling, token_log_probabilities
from benchmarks import plain
from tests.language_models import LONG_ROPE, OTHER_PACKED, SHAPE, TEXTS, save_model

pytestmark = pytest.mark.usefixtures("empty_cache")

TEXT = [Restyling(text.lower()[::2].strip(), text) for text in TEXTS]
# Examples with many targets, with one target, and none at all.
TRANSFERS = [*product(TEXT[:5], [TEXT[5], TEXT[2], None]), (TEXT[0], TEXT[6]), (TEXT[3], TEXT[7])]


def assert_like_plain(name, batch_tokens, transfers=TRANSFERS):
    network = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(name)
    found = token_log_probabilities(CausalModel(name, "float32"), transfers, batch_tokens)
    for target, example in transfers:
        expected = plain.osst_log_probs(network, tokenizer, target, example)
        np.testing.assert_allclose(found[target, example], expected, atol=1e-4)


@pytest.mark.parametrize("batch_tokens", [1, 150, 10_000])
def test_every_token_matches_the_plain_computation(any_model, batch_tokens, monkeypatch):
    monkeypatch.setattr(likelihood, "MOST_PADDING", 1)
    assert_like_plain(any_model, batch_tokens)


def test_logits_in_small_chunks_keep_the_models_capping(any_model, monkeypatch):
    monkeypatch.setattr(likelihood, "LOGITS_AT_ONCE", 7000)
    monkeypatch.setattr(likelihood, "LOGITS_IN_CPU_CACHE", 2000)
    assert_like_plain(any_model, 300)


def test_a_gemma_that_also_sees_matches_the_plain_computation(tmp_path):
    """The paper's 4B and 12B models are of this kind."""
    text = AutoConfig.from_pretrained(save_model(tmp_path, "gemma3_text")).to_dict()
    vision = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = AutoConfig.for_model("gemma3", text_config=text, vision_config=vision, mm_tokens_per_image=4)
    AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    assert_like_plain(str(tmp_path), 300)


@pytest.mark.usefixtures("corpora")  # the slow suite, which may download
def test_smollm_matches_the_plain_computation():
    assert_like_plain("HuggingFaceTB/SmolLM2-135M", 1024)


def test_gpt_neox_is_in_float32_unless_asked(tmp_path, monkeypatch):
    monkeypatch.setattr("authorship.methods.llm.causal.best_precision", lambda device: "bf16-mixed")
    names = [save_model(tmp_path / architecture, architecture) for architecture in ("gpt_neox", "llama")]
    assert [CausalModel(name).dtype for name in names] == ["float32", "bfloat16"]


def test_an_encoder_with_a_language_model_head_is_refused(tmp_path):
    vocabulary = AutoConfig.from_pretrained(save_model(tmp_path)).vocab_size
    config = AutoConfig.for_model("bert", **SHAPE, intermediate_size=8, vocab_size=vocabulary)
    AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="not a complete causal language model"):
        token_log_probabilities(CausalModel(str(tmp_path)), TRANSFERS, 500)


def test_a_prefix_that_each_row_copies_counts_toward_the_batch(tmp_path, monkeypatch):
    """GPT-2 on a CPU copies the prefix, as every model does on a GPU."""
    found, real = [], Prefix.cache_for
    monkeypatch.setattr(Prefix, "cache_for", lambda prefix, count: found.append(count) or real(prefix, count))
    completions = [likelihood.Completion([5] * 90 + [10 + n] * 5, [7] * 5) for n in range(8)]
    likelihood.log_probabilities(CausalModel(save_model(tmp_path, "gpt2")).network, completions, 200)
    assert found == [2, 2, 2, 2]


def test_packed_rows_share_the_prefix_and_fill_the_batch(language_model):
    network, read = CausalModel(language_model).network, []
    network.get_input_embeddings().register_forward_pre_hook(lambda layer, ids: read.append(ids[0].numel()))
    completions = [likelihood.Completion([5] * 90 + [10 + n] * 5, [7] * (1 + n)) for n in range(8)]
    likelihood.log_probabilities(network, completions, 40)
    assert read == [90, 5 + 6 + 7 + 8 + 9, 10 + 11 + 12]


@pytest.mark.parametrize("architecture", OTHER_PACKED)
def test_the_other_packed_architectures_match_the_plain_computation(architecture, tmp_path):
    assert can_pack(CausalModel(save_model(tmp_path, architecture)).network)
    assert_like_plain(str(tmp_path), 150)


@pytest.mark.parametrize("is_packed", [True, False])
@pytest.mark.parametrize("settings", [LONG_ROPE, {"sliding_window": 8}], ids=["LongRoPE", "a window that it ignores"])
def test_a_llama_with_unusual_positions_matches_the_plain_computation(settings, is_packed, tmp_path, monkeypatch):
    monkeypatch.setattr(likelihood, "can_pack", lambda network: is_packed and can_pack(network))
    assert_like_plain(save_model(tmp_path, **settings), 500)


def test_int8_is_refused_on_other_devices_before_anything_is_rewritten(language_model, monkeypatch):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "SVE256")
    with pytest.raises(ConfigError, match="needs an x86 CPU"):
        CausalModel(language_model, "int8")


@pytest.mark.skipif(not is_x86(best_device()), reason="int8 needs an x86 CPU")
def test_int8_stays_close_and_is_cached_apart(language_model):
    exact, quick = (
        token_log_probabilities(CausalModel(language_model, d), TRANSFERS, 500) for d in ("float32", "int8")
    )
    assert 0 < max(abs(exact[transfer].mean() - quick[transfer].mean()) for transfer in TRANSFERS) < 0.1


def test_int8_is_refused_for_a_model_that_reads_its_own_weights(tmp_path):
    with pytest.raises(ConfigError, match="is of the type gpt2"):
        CausalModel(save_model(tmp_path, "gpt2"), "int8")


def test_the_model_stays_on_its_device_after_a_round(language_model):
    model, moves = CausalModel(language_model), []
    model.network._apply = lambda *arguments, **options: moves.append(1)  # what `to` and `cpu` call
    token_log_probabilities(model, TRANSFERS[:2], 500)
    assert not moves


def test_bfloat16_stays_close_and_is_cached_apart(any_model):
    exact, quick = (token_log_probabilities(CausalModel(any_model, d), TRANSFERS, 500) for d in ("float32", "bfloat16"))
    assert 0 < max(abs(exact[transfer].mean() - quick[transfer].mean()) for transfer in TRANSFERS) < 0.05


def test_control_tokens_in_a_text_stay_text(language_model):
    model = CausalModel(language_model)
    tokens = model.encode("a </s> b <turn> <s>", special_tokens=True)
    assert tokens[0] == 0 and min(tokens[1:]) > 2
    assert model.tokenizer.decode(tokens[1:]) == "a </s> b <turn> <s>"


def test_a_second_run_reads_no_weights(language_model):
    token_log_probabilities(CausalModel(language_model), TRANSFERS, 500)
    again = CausalModel(language_model)
    token_log_probabilities(again, TRANSFERS, 64)
    assert "network" not in vars(again)


def test_new_weights_in_the_same_folder_miss_the_cache(tmp_path):
    old, new = (
        token_log_probabilities(CausalModel(save_model(tmp_path / "m", seed=seed)), TRANSFERS[:1], 500)
        for seed in (0, 1)
    )
    assert not np.allclose(old[TRANSFERS[0]], new[TRANSFERS[0]])


def test_broken_weights_are_an_error_and_leave_nothing_in_the_cache(language_model):
    model = CausalModel(language_model)
    model.network.model.norm.weight.fill_(torch.nan)
    with pytest.raises(ModelError, match="not finite"):
        token_log_probabilities(model, TRANSFERS, 500)
    assert np.isfinite(token_log_probabilities(CausalModel(language_model), TRANSFERS, 500)[TRANSFERS[0]]).all()


def test_a_prompt_past_the_context_is_refused(language_model):
    with pytest.raises(ConfigError, match="at most 2,048 tokens"):
        token_log_probabilities(CausalModel(language_model), [(Restyling("x", "§" * 2000), None)], 500)


def test_an_unknown_dtype_is_refused(language_model):
    with pytest.raises(ConfigError, match="dtype is 'half'"):
        CausalModel(language_model, "half")

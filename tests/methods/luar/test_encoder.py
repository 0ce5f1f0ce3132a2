import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel

from authorship import Document, EpisodeSampler, LuarModule, SupConLoss
from authorship.data.masking import Masking
from authorship.data.modules import open_training_data
from authorship.data.settings import DataSettings
from authorship.errors import ConfigError
from authorship.methods.cpu_layers import QuickDropout
from authorship.methods.luar.excerpts import Excerpts, pack
from authorship.methods.luar.schedule import Schedule
from authorship.methods.luar.scorer import LuarScorer
from authorship.methods.pretrained import load_backbone, load_tokenizer
from benchmarks import plain
from tests import tiny
from tests.methods.test_cpu_layers import on_x86


def sets(sizes):
    rng = np.random.default_rng(0)
    return [[Document(tiny.text(a, rng, rng.integers(1, 50))) for _ in range(size)] for a, size in enumerate(sizes)]


def embed(encoder, sides, **options):
    return encoder(
        pack([encoder.excerpts.of(texts, encoder.tokenizer) for texts in sides], encoder.tokenizer), **options
    )


def padded(backbone, sides):
    texts = [document.text for side in sides for document in side]
    tokens = load_tokenizer(backbone)(texts, max_length=32, truncation=True, padding="max_length", return_tensors="pt")
    return [tokens[name].view(len(sides), 16, 32) for name in ("input_ids", "attention_mask")]


def first_batch(module, corpus):
    return module.training_batches(open_training_data(DataSettings(corpus))).make_batch(0)


def gradients(module, batch, precision=None):
    module.zero_grad()
    with torch.autocast("cpu", precision, enabled=precision is not None, cache_enabled=False):
        loss = module.batch_loss(batch)
    loss.backward()
    return torch.cat([parameter.grad.flatten() for parameter in module.parameters()])


@pytest.mark.parametrize("chunk_tokens", [None, 70])
def test_embeddings_and_loss_match_the_plain_computation(backbone, chunk_tokens):
    encoder, sides = LuarModule(backbone, dimensions=16).eval().encoder, sets([16] * 6)
    expected = plain.luar_embed(load_backbone(backbone), encoder.projection, *padded(backbone, sides))
    actual, authors = embed(encoder, sides, chunk_tokens=chunk_tokens), torch.tensor([0, 0, 1, 1, 1, 0])
    torch.testing.assert_close(actual, expected, atol=1e-5, rtol=0)
    torch.testing.assert_close(SupConLoss()(actual, authors), plain.supcon_loss(expected, authors), atol=1e-5, rtol=0)


def test_the_gradient_of_the_token_embeddings_matches_the_plain_computation(backbone):
    """In float64, since rounding can change which excerpt holds a maximum."""
    encoder, sides = LuarModule(backbone, dimensions=16).eval().double().encoder, sets([16] * 2)
    weight = encoder.backbone.get_input_embeddings().weight
    expected = plain.luar_embed(encoder.backbone, encoder.projection, *padded(backbone, sides))
    actual = embed(encoder, sides, chunk_tokens=70)
    found, wanted = (torch.autograd.grad(vectors.square().sum(), weight)[0] for vectors in (actual, expected))
    assert wanted.abs().max() > 0.1
    torch.testing.assert_close(found, wanted, atol=1e-9, rtol=0)


@pytest.mark.parametrize("architecture", ["roberta", "bert", "distilbert", "mpnet", "xlm-roberta"])
@pytest.mark.parametrize(
    ("precision", "tolerance"), [("32-true", 1e-5), ("bf16-mixed", 0.03), pytest.param("int8", 0.01, marks=on_x86)]
)
def test_the_scorer_gives_the_encoders_vectors_and_saves_its_weights(
    backbone, tmp_path, architecture, precision, tolerance
):
    tokenizer = load_tokenizer(backbone)
    shape = {"hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 1, "intermediate_size": 48}
    config = AutoConfig.for_model(architecture, vocab_size=len(tokenizer), **shape)
    for part in (AutoModel.from_config(config), tokenizer):
        part.save_pretrained(tmp_path / "backbone")
    module, sides = LuarModule(str(tmp_path / "backbone")).eval(), sets([1, 16, 3])
    module.export(tmp_path / "model")
    scorer = LuarScorer(str(tmp_path / "model"), precision=precision)
    np.testing.assert_allclose(scorer.embed(sides), embed(module.encoder, sides).detach(), atol=tolerance)
    scorer.save(tmp_path / "again")
    assert len({(tmp_path / name / "model.safetensors").read_bytes() for name in ("model", "again")}) == 1


@on_x86
def test_int8_moves_embeddings_and_passages_a_little_whatever_their_batch(backbone, tmp_path):
    LuarModule(backbone).export(tmp_path / "model")
    exact, narrow = (LuarScorer(str(tmp_path / "model"), precision=precision) for precision in ("32-true", "int8"))
    sides, texts = sets([1, 16, 3]), ["he was on it", "by one " * 40]
    assert 1e-5 < np.abs(narrow.embed(sides) - exact.embed(sides)).max() < 0.01
    np.testing.assert_allclose(np.vstack([narrow.embed([side]) for side in sides]), narrow.embed(sides), atol=1e-4)
    found, wanted = (scorer.passages.features(texts).peaks for scorer in (narrow, exact))
    assert 1e-5 < np.abs(found - wanted).max() < 0.02 * wanted.max()


def test_int8_is_refused_for_a_backbone_that_it_does_not_suit(backbone, tmp_path):
    LuarModule(backbone, convolutions=[2]).export(tmp_path / "model")
    with pytest.raises(ConfigError, match=r"int8 is for bert.*this is convolutional"):
        LuarScorer(str(tmp_path / "model"), precision="int8")


def test_quick_dropout_has_the_rate_and_the_scale_of_torchs_and_follows_its_seed():
    def dropped(seed):
        torch.manual_seed(seed)
        return QuickDropout(0.1)(torch.ones(999, 401))

    assert dropped(0).unique().tolist() == pytest.approx([0, 1 / 0.9], abs=1e-4)
    assert (dropped(0) == 0).float().mean() == pytest.approx(0.1, abs=0.002)
    assert dropped(0).equal(dropped(0)) and not dropped(0).equal(dropped(1))
    assert QuickDropout(0.1).eval()(torch.ones(99)).sum() == 99


@pytest.mark.parametrize("temperature", [0.01, 0.5])
def test_the_loss_matches_on_spread_out_embeddings(temperature):
    embeddings = torch.randn(12, 512, generator=torch.Generator().manual_seed(0))
    authors = torch.tensor([0, 0, 0, 1, 1, 2, 2, 2, 2, 3, 3, 1])
    expected = plain.supcon_loss(embeddings, authors, temperature)
    torch.testing.assert_close(SupConLoss(temperature)(embeddings, authors), expected, atol=1e-5, rtol=0)


def test_an_embedding_does_not_depend_on_its_batch(backbone):
    encoder, sides = LuarModule(backbone, batch_norm=True).eval().encoder, sets([1, 16, 3, 9])
    alone = torch.cat([embed(encoder, [side]) for side in sides])
    torch.testing.assert_close(embed(encoder, sides), alone, atol=1e-5, rtol=0)


@pytest.mark.parametrize("batch_norm", [False, True])
def test_cached_gradients_equal_those_of_one_plain_pass(backbone, corpus, batch_norm):
    settings = {"dropout": False, "batch_norm": batch_norm, "sampler": EpisodeSampler(4), "loss": SupConLoss(0.5)}
    cached = LuarModule(backbone, chunk_tokens=100, activation_memory=0, **settings).double()
    whole = LuarModule(backbone, chunk_tokens=10**6, gradient_cache=False, **settings).double()
    whole.encoder.chunk_padding, batch = None, first_batch(cached, corpus)
    assert gradients(whole, batch).abs().max() > 1e-3
    torch.testing.assert_close(gradients(cached, batch), gradients(whole, batch), atol=1e-9, rtol=0)


@pytest.mark.parametrize("precision", [None, torch.bfloat16])
def test_with_dropout_cached_gradients_equal_equally_chunked_plain_ones(backbone, corpus, precision):
    settings = {"sampler": EpisodeSampler(4), "chunk_tokens": 100, "activation_memory": 0}
    cached, chunked, without_dropout = (
        LuarModule(backbone, **settings, gradient_cache=cache, dropout=dropout)
        for cache, dropout in ((True, True), (False, True), (False, False))
    )
    for module in (cached, chunked):
        module.on_fit_start()
    batch = first_batch(cached, corpus)
    expected = gradients(chunked, batch, precision)
    torch.testing.assert_close(gradients(cached, batch, precision), expected, atol=1e-5, rtol=0)
    assert (gradients(without_dropout, batch, precision) - expected).abs().max() > 0.01


def test_the_gradient_cache_keeps_a_fraction_of_the_activations_that_do_not_fit(backbone, corpus):
    def kept(**settings):
        module, sizes = LuarModule(backbone, dimensions=8, **settings), []
        with torch.autograd.graph.saved_tensors_hooks(lambda t: sizes.append(t.numel()) or t, lambda t: t):
            module.batch_loss(first_batch(module, corpus))
        return sum(sizes)

    everything = kept(gradient_cache=False, activation_memory=0)
    assert kept() == everything
    assert kept(activation_memory=everything * 4 / 2**30 / 4) < everything / 20


@pytest.mark.parametrize("length", [8, 60])
def test_the_estimate_of_the_activations_holds_for_long_excerpts_too(tmp_path, length):
    encoder, kept = LuarModule(tiny.save_backbone(tmp_path, heads=8)).encoder, {}
    packed = pack([list(np.random.default_rng(0).integers(5, 50, (16, length)))], encoder.tokenizer)

    def keep(tensor):
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        encoder.pooled(packed)
    weights = {weight.data_ptr() for weight in encoder.parameters()}
    found = sum(storage.nbytes() for place, storage in kept.items() if place not in weights) / 2**30
    assert encoder.activation_gibibytes(packed) == pytest.approx(found, rel=0.3)


def test_a_chunk_ends_before_it_holds_too_much_padding(backbone):
    tokenizer = LuarModule(backbone).encoder.tokenizer
    packed = pack([[np.arange(5, 3 + length) for length in (10, 10, 10, 10, 10, 9, 8, 4, 4, 3)]], tokenizer)
    assert [ids.shape for ids, _ in packed.chunks(40)] == [(4, 10), (4, 10), (2, 4)]
    assert [ids.shape for ids, _ in packed.chunks(40, padding=3)] == [(4, 10), (3, 10), (3, 4)]
    assert [len(ids) for ids, _ in packed.chunks(99, padding=0)] == [5, 1, 1, 2, 1]


def test_a_run_from_before_the_limit_on_padding_keeps_its_chunks_through_every_resume(backbone):
    module, checkpoint = LuarModule(backbone), {}
    module.on_load_checkpoint({})
    module.on_save_checkpoint(checkpoint)
    resumed = LuarModule(backbone)
    assert resumed.encoder.chunk_padding
    resumed.on_load_checkpoint(checkpoint)
    assert resumed.encoder.chunk_padding is None


def test_masking_spares_special_tokens_and_validation(backbone, corpus):
    module = LuarModule(backbone, masking=Masking(probability=1.0))
    tokenizer, packed = module.encoder.tokenizer, first_batch(module, corpus).packed
    for ids, length in zip(packed.ids.tolist(), packed.lengths, strict=True):
        assert ids[:length] == [*tokenizer.prefix, *[tokenizer.mask_id] * (length - 2), *tokenizer.suffix]
    [validation] = module.validation_sets(open_training_data(DataSettings(corpus)))
    assert not any((group.ids == tokenizer.mask_id).any() for group in validation.groups)


def test_test_excerpts_take_every_document_before_any_second_window(backbone):
    tokenizer = LuarModule(backbone).encoder.tokenizer
    texts = [Document("0123456789ABCD"), Document("XY"), Document("JKLMNOPQ")]  # one token a character

    def read(*settings):
        spelled = load_tokenizer(backbone).decode
        entries = Excerpts(6, *settings).of(texts, tokenizer)
        assert {entry.ndim for entry in entries} == {len(settings) - 1}
        return ["+".join(map(spelled, np.atleast_2d(entry))) for entry in entries]

    assert read(1, None) == ["0123", "XY", "JKLM"]
    assert read(2, 2) == ["0123", "JKLM"]
    assert read(9, 9) == ["0123", "XY", "JKLM", "4567", "NOPQ", "89AB", "ABCD"]
    assert read(1, None, 3) == ["0123+4567+89AB", "XY", "JKLM+NOPQ"]
    assert read(4, 4, 3) == ["0123+4567", "XY", "JKLM+NOPQ", "89AB+ABCD"]
    assert read(9, 9, 3) == read(9, 9)


def test_averaged_excerpts_are_pooled_as_their_mean(backbone):
    encoder = LuarModule(backbone, excerpts=Excerpts(8, 1, None, averaged=3)).eval().encoder
    sides, tokenizer = sets([5, 1, 3]), encoder.tokenizer

    def mean(entry):
        ids = torch.tensor([[*tokenizer.prefix, *row, *tokenizer.suffix] for row in entry.tolist()])
        return encoder.backbone(ids).last_hidden_state.mean((0, 1))

    for side, actual in zip(sides, embed(encoder, sides, chunk_tokens=20), strict=True):
        means = torch.stack([mean(entry) for entry in encoder.excerpts.of(side, tokenizer)])[None]
        expected = encoder.projection(encoder.pooling(means, torch.ones(1, len(side), dtype=torch.bool)))
        torch.testing.assert_close(actual, expected[0], atol=1e-5, rtol=0)
    assert max(map(len, encoder.excerpts.of(sides[0], tokenizer))) == 3


def test_a_backbone_is_cut_to_its_first_layers(backbone):
    cut, whole = load_backbone(backbone, layers=1), load_backbone(backbone)
    ids = torch.tensor([[0, 50, 60, 2]])
    torch.testing.assert_close(cut(ids).last_hidden_state, whole(ids, output_hidden_states=True).hidden_states[1])


@pytest.mark.parametrize(
    ("decay", "factors"),
    [("constant", [0.5, 1, 1, 1]), ("linear", [0.5, 1, 0.75, 0]), ("cosine", [0.5, 1, 0.853553, 0])],
)
def test_schedules(decay, factors):
    assert [Schedule(decay, 0.2).factor(x) for x in (0.1, 0.2, 0.4, 1)] == pytest.approx(factors, abs=1e-6)


def test_an_unknown_decay_is_refused():
    with pytest.raises(ConfigError, match="decay is 'cosin'"):
        Schedule("cosin")

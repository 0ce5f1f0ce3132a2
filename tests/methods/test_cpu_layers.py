import pytest
import torch
from torch import nn

from authorship.errors import ConfigError
from authorship.methods.cpu_layers import Int8Linear, PackedLinear, is_x86, quantize_linear_layers

on_x86 = pytest.mark.skipif(not is_x86(torch.device("cpu")), reason="needs an x86 CPU with AVX2")


@pytest.fixture(autouse=True)
def seeded_and_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def errors(found, wanted):
    return (found - wanted).norm(dim=-1) / wanted.norm(dim=-1)


@on_x86
@pytest.mark.parametrize("bias", [True, False])
def test_int8_is_close_to_float32_on_tokens_of_any_size(bias):
    linear, inputs = nn.Linear(200, 70, bias), torch.randn(3, 5, 200) * torch.tensor([1, 1e2, 1e4])[:, None, None]
    assert 1e-4 < errors(Int8Linear(linear, torch.randn(50, 200))(inputs), linear(inputs)).max() < 0.02


@on_x86
def test_an_outlier_channel_does_not_drown_the_others():
    linear, inputs = nn.Linear(200, 70), torch.randn(80, 200)
    inputs[::7, 3] = 1e4
    linear.weight[:, 3] = 0
    assert errors(Int8Linear(linear, inputs[:40])(inputs[40:]), linear(inputs[40:])).max() < 0.02


@on_x86
@pytest.mark.parametrize("weight_bits", [7, 8])
def test_the_largest_products_do_not_saturate(weight_bits):
    linear, inputs = nn.Linear(200, 2, bias=False), torch.ones(1, 200)
    linear.weight[0], linear.weight[1] = 1, -1
    layer = Int8Linear(linear, torch.stack([torch.ones(200), torch.zeros(200), -torch.ones(200)]), weight_bits)
    torch.testing.assert_close(layer(inputs), torch.tensor([[200.0, -200.0]]))


@on_x86
def test_a_tokens_result_does_not_depend_on_its_batch():
    layer, inputs = Int8Linear(nn.Linear(200, 70), torch.randn(50, 200)), torch.randn(9, 200)
    inputs[0] *= 1000
    torch.testing.assert_close(layer(inputs)[1:], torch.cat([layer(row[None]) for row in inputs[1:]]))


@on_x86
def test_zeros_give_the_bias_and_a_nan_is_passed_on():
    linear = nn.Linear(200, 70)
    linear.weight[0] = 0
    layer = Int8Linear(linear, torch.zeros(5, 200))
    torch.testing.assert_close(layer(torch.zeros(1, 200))[0], linear.bias)
    assert layer(torch.zeros(200, 200).fill_diagonal_(torch.nan)).isnan().all()


@on_x86
def test_layers_that_are_named_or_not_reached_stay_in_float32():
    network = nn.Sequential(*(nn.Linear(8, 8) for _ in range(3)))
    network.device = torch.device("cpu")
    quantize_linear_layers(network, lambda: network[:2](torch.randn(9, 8)), keep_wide=["1"])
    assert list(map(type, network)) == [Int8Linear, PackedLinear, PackedLinear]


def test_int8_is_refused_on_a_gpu():
    network = nn.Sequential(nn.Linear(8, 8))
    network.device = torch.device("cuda")
    with pytest.raises(ConfigError, match=r"int8 needs an x86 CPU.*cuda"):
        quantize_linear_layers(network, lambda: None)

"""Faster replacements for the layers that take most of a model's time on a CPU."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from copy import deepcopy
from itertools import chain
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from authorship.errors import ConfigError
from authorship.methods.hardware import best_dtype

DROPOUT_LEVELS = 2**16
WIDE_CHANNELS = 32
PRODUCT_BITS = 15  # of an input and a weight together, since without VNNI two products are added in 16 bits
# An invented text in several registers. It is fixed, so that no result depends on which texts came first.
CALIBRATION_TEXT = (
    "I don't think that's what she meant, honestly... but who knows? We waited until 10:45 and then went home.\n\n"
    'The committee (see Table 3) reported that costs had risen by 12% since 1998; "no further action," it said, '
    "would be taken.\n\nlol yeah thats SO true :) check out https://example.org/a_b?c=1 if u want more!!\n"
    "It was a cold evening, and the old man, who had never in his life been late, stood a long while at the gate.\n"
    "- First, run `make test` & wait.\n- Then pay $20 — or don’t.\nDear Mr. Brown, thank you for your kind letter. "
    "Das wäre schön, mais ce n'est pas ça. Хорошо, 谢谢."
)


class PackedLinear(nn.Module):
    """A linear layer for inference on x86, whose weights are laid out once for oneDNN.

    `nn.Linear` lays them out at each call, and in float32 uses MKL. Torch has no public way to do this.
    """

    def __init__(self, linear: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.data.to(dtype))
        self.bias = None if linear.bias is None else linear.bias.data.to(dtype)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs.to(self.weight.dtype), self.weight, self.bias, "none", [], "")


class Int8Linear(nn.Module):
    """A linear layer for inference on x86, which multiplies 8-bit integers and returns float32.

    Each token and each output channel has a scale of its own, so a token's result does not depend on the others. The
    input channels that reach furthest stay in float32 (Dettmers et al., 2022). The rest are centered, and pass a part
    of their range on to the weights (Xiao et al., 2023).

    Args:
        linear: The layer to replace.
        sample: `[tokens, in_features]`, some of its usual inputs.
        weight_bits: 8 leaves the inputs only 7. It suits a mean over tokens, in which the inputs' errors cancel.
    """

    def __init__(self, linear: nn.Linear, sample: Tensor, weight_bits: Literal[7, 8] = 7) -> None:
        super().__init__()
        self.highest_level = 2 ** (PRODUCT_BITS - weight_bits) - 1
        weight, center = linear.weight.data.float(), sample.median(0).values
        deviations = sample - center
        self.wide = deviations.abs().amax(0).topk(min(WIDE_CHANNELS, linear.in_features // 2)).indices
        # As the tokens are scaled, so that one with huge values does not decide for all.
        spread = (deviations / _positive(deviations.norm(dim=1, keepdim=True))).norm(dim=0)
        spread, norms = (_positive(own + own.median() / 2) for own in (spread, weight.norm(dim=0)))
        smoothing = (spread / norms).sqrt()
        self.factor = (1 / smoothing).index_fill(0, self.wide, 0)
        self.shift = -center * self.factor
        smoothed = (weight * smoothing).index_fill_(1, self.wide, 0)
        self.scales = _positive(smoothed.abs().amax(1)) / (2 ** (weight_bits - 1) - 1)
        integers = smoothed.div_(self.scales[:, None]).round_()
        self.weight = torch.ops.onednn.qlinear_prepack(integers.to(torch.int8), None)
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)
        bias = weight @ center.index_fill(0, self.wide, 0) + (0 if linear.bias is None else linear.bias.data)
        # One small product adds the wide channels, the token's lowest value and the bias.
        self.wide_weight = torch.vstack([weight.T[self.wide], integers.sum(1) * self.scales, bias])

    def forward(self, inputs: Tensor) -> Tensor:
        tokens = inputs.reshape(-1, inputs.shape[-1]).float()
        smoothed = torch.addcmul(self.shift, tokens, self.factor)
        lowest = smoothed.amin(1, keepdim=True)
        step = _positive(smoothed.amax(1, keepdim=True) - lowest) / self.highest_level
        levels = smoothed.mul_(1 / step).add_(0.5 - lowest / step)
        integers = levels.to(torch.int16).to(torch.uint8)  # torch's direct conversion is not vectorized
        outputs = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, 0, self.weight, self.scales, self.zero_points, None, 1.0, 0, torch.float32, "none", [], ""
        )
        wide = torch.hstack([tokens.index_select(1, self.wide), lowest, torch.ones_like(lowest)])
        return outputs.mul_(step).addmm_(wide, self.wide_weight).view(*inputs.shape[:-1], len(self.scales))


class QuickDropout(nn.Dropout):
    """Dropout from 16 random bits an element, so its rate is rounded to a multiple of 1 / 65,536.

    torch spends longer on drawing a mask than on all the other work apart from the matrix products.
    """

    def forward(self, inputs: Tensor) -> Tensor:
        dropped = round(self.p * DROPOUT_LEVELS)
        if not (self.training and inputs.is_cpu and 0 < dropped < DROPOUT_LEVELS):
            return super().forward(inputs)
        # Seeded by torch, whose state the gradient cache restores for its second pass.
        words = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(-(-inputs.numel() // 4))
        kept = words.view(np.uint16)[: inputs.numel()] >= dropped
        mask = torch.from_numpy(kept.view(np.uint8)).view(inputs.shape).to(inputs.dtype)
        return inputs * mask * (DROPOUT_LEVELS / (DROPOUT_LEVELS - dropped))


def is_x86(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def pack_linear_layers(network: Any, dtype: torch.dtype, many_tokens: bool = False) -> None:
    """Use `PackedLinear` if the hardware suits it. The network must only call its linear layers, not read them.

    `many_tokens` says that a call has hundreds of them. Without AVX-512, MKL is then the faster in float32.
    """
    if many_tokens and dtype == torch.float32 and torch.backends.cpu.get_cpu_capability() != "AVX512":
        return
    if is_x86(network.device) and dtype in (torch.float32, best_dtype(network.device, "auto")):
        _replace_layers(network, nn.Linear, lambda linear: PackedLinear(linear, dtype))


def quantize_linear_layers(
    network: Any, calibrate: Callable[[], object], keep_wide: Collection[str] = (), weight_bits: Literal[7, 8] = 7
) -> None:
    """Use `Int8Linear` in a float32 network, which must only call its linear layers, not read them.

    Args:
        network: It is changed in place.
        calibrate: Runs the network on `CALIBRATION_TEXT`. The layers that it does not reach stay in float32.
        keep_wide: The names of other layers that stay in float32.
        weight_bits: As in `Int8Linear`.

    Raises:
        ConfigError: The network is not on an x86 CPU with AVX2.
    """
    if not is_x86(network.device):
        raise ConfigError(
            f"int8 needs an x86 CPU with AVX2, and the model runs on another kind of device ({network.device.type}). "
            "Use auto in its place."
        )
    kept = {network.get_submodule(name) for name in keep_wide}
    samples = {layer: sample for layer, sample in _linear_inputs(network, calibrate).items() if layer not in kept}
    _replace_layers(
        network, nn.Linear, lambda own: Int8Linear(own, samples[own], weight_bits) if own in samples else own
    )
    pack_linear_layers(network, torch.float32)


def use_quick_dropout(network: nn.Module) -> None:
    _replace_layers(network, nn.Dropout, lambda dropout: QuickDropout(dropout.p).train(dropout.training))


def copy_sharing_weights(network: Any) -> Any:
    """Copy the modules but not their tensors, so that the copy can be packed and the original can still be saved."""
    return deepcopy(network, {id(tensor): tensor for tensor in chain(network.parameters(), network.buffers())})


def _replace_layers(network: nn.Module, kind: type[nn.Module], replacement: Callable[[Any], nn.Module]) -> None:
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if type(child) is kind:
                setattr(parent, name, replacement(child))


@torch.no_grad()
def _linear_inputs(network: nn.Module, run: Callable[[], object]) -> dict[nn.Module, Tensor]:
    """What goes into each linear layer during `run`, as `[tokens, in_features]`."""
    inputs: dict[nn.Module, list[Tensor]] = {}

    def record(layer: nn.Module, arguments: tuple[Tensor]) -> None:
        inputs.setdefault(layer, []).append(arguments[0].flatten(0, -2).clone())

    with ExitStack() as hooks:
        for layer in network.modules():
            if type(layer) is nn.Linear:
                hooks.enter_context(layer.register_forward_pre_hook(record))
        run()
    return {layer: torch.cat(own) for layer, own in inputs.items()}


def _positive(scales: Tensor) -> Tensor:
    """A row of zeros has no range, and still needs a scale to divide by."""
    return scales.clamp(min=1e-12)

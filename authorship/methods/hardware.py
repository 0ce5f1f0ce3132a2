"""The device and precision that suit this machine, and the all-gather between its processes."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal

import torch
import torch.distributed as dist

from authorship.errors import one_of

Precision = Literal["auto", "32-true", "bf16-mixed", "16-mixed"]
EncoderPrecision = Literal["auto", "32-true", "bf16-mixed", "16-mixed", "int8"]  # of a trained LUAR encoder


def best_device() -> torch.device:
    """The accelerator if there is one, and else the CPU. Among several GPUs it is this process's own."""
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    return torch.device("cuda", torch.cuda.current_device()) if device.type == "cuda" else device


def best_precision(device: torch.device) -> Precision:
    """Choose bfloat16 only where the hardware has it, since emulating it is slower than float32."""
    if device.type == "cuda":
        return "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "16-mixed"
    if device.type == "cpu" and any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16")):
        return "bf16-mixed"
    return "32-true"


def best_dtype(device: torch.device, precision: Precision) -> torch.dtype:
    """The dtype in which matrix products run."""
    one_of(Precision, "precision", precision)
    precision = best_precision(device) if precision == "auto" else precision
    return {"32-true": torch.float32, "bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}[precision]


def autocast(device: torch.device, precision: Precision) -> AbstractContextManager[Any]:
    dtype = best_dtype(device, precision)
    return nullcontext() if dtype == torch.float32 else torch.autocast(device.type, dtype)


def all_gather_objects(value: Any, group: Any = None) -> list[Any]:
    """The `all_gather` of a `World`, over a process group."""
    values = [None] * dist.get_world_size(group)
    dist.all_gather_object(values, value, group)
    return values

"""The linear layers behind fast inference on a CPU. Precision is chosen here and nowhere else."""

import copy
import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode


class Int8Linear(nn.Module):
    """int8 weights with a scale for each output, on int8 activations with a scale for each token.

    No scale is shared between tokens, so a dialogue's result does not depend on its batch.
    """

    def __init__(
        self,
        weight: Tensor,
        scales: Tensor,
        bias: Tensor | None = None,
        input_scales: Tensor | None = None,
        pack: bool = True,
    ) -> None:
        """Packing the weights takes as long as it then saves in some fifty calls. The result is the same without."""
        super().__init__()
        # Plain attributes: these are no part of the model's state, and reading them skips nn.Module's lookup.
        self.input_factors = None if input_scales is None else 1 / input_scales
        self.is_packed = pack or not (cpu_has("avx512_vnni") and activation_levels() == 127)
        self.matrix = torch.ops.onednn.qlinear_prepack(weight, None) if self.is_packed else weight
        self.scales, self.offsets = scales.clone(), torch.zeros(len(scales)) if bias is None else bias.float().clone()
        self.zero_point = activation_levels() + 1 if self.is_packed else 0
        self.levels, self.shift = torch.tensor(float(activation_levels())), torch.tensor(self.zero_point).byte()

    def forward(self, x: Tensor) -> Tensor:
        if self.input_factors is not None:
            x = x * self.input_factors
        # Queries, keys and values read the same tensor, so its int8 form is kept on it.
        if (known := x.__dict__.get("_int8")) is None:
            known = x.__dict__["_int8"] = self._rounded(x)
        if self.is_packed:
            product = _int8_product(known[0], self.zero_point, self.matrix, self.scales)
        else:
            product = torch._int_mm(known[0].flatten(0, -2), self.matrix.T).view(*x.shape[:-1], -1) * self.scales
        return torch.addcmul(self.offsets, product, known[1], out=product)

    def _rounded(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """Each token's values in steps, and the size of its step."""
        scratch = x.abs()
        sizes = scratch.amax(-1, keepdim=True).add_(_TINY).div_(self.levels)
        steps = torch.div(x, sizes, out=scratch).round_().char()  # A cast to unsigned bytes is not vectorized.
        return steps.view(torch.uint8).add_(self.shift) if self.is_packed else steps, sizes


def is_int8(layer: Any) -> bool:
    """By name, since a pipeline runs a checkpoint's copy of this file beside the installed package's model."""
    return type(layer).__name__ == Int8Linear.__name__


_TINY = torch.tensor(1e-30)
_NO_ZERO_POINT = torch.zeros(1, dtype=torch.long)


def _int8_product(x: Tensor, zero_point: int, packed: Tensor, scales: Tensor) -> Tensor:
    return torch.ops.onednn.qlinear_pointwise.default(
        x, 1.0, zero_point, packed, scales, _NO_ZERO_POINT, None, 1.0, 0, torch.float32, "none", [], ""
    )


@cache
def cpu_has(*features: str) -> bool:
    """Whether the processor has any of these."""
    found = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    return any(found.get(feature) for feature in features)


def _has_onednn() -> bool:
    return torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


@cache
def activation_levels() -> int:
    """Steps either side of zero that the int8 kernel multiplies exactly: 63 without VNNI, and 0 with no kernel."""
    if not _has_onednn():
        return 0
    packed = torch.ops.onednn.qlinear_prepack(torch.full((64, 64), 127, dtype=torch.int8), None)
    for levels in (127, 63):
        largest = torch.full((4, 64), 2 * levels + 1, dtype=torch.uint8)
        if (_int8_product(largest, levels + 1, packed, torch.ones(64)) == 64 * 127 * levels).all():
            return levels
    return 0


def linear_layers(model: nn.Module) -> dict[str, nn.Linear]:
    """The layers that int8 replaces."""
    modules = model.named_modules()
    return {name: m for name, m in modules if isinstance(m, nn.Linear) and not re.search("scl_head|lora_", name)}


@torch.no_grad()
def quantize(model: nn.Module, name: str) -> dict[str, Any]:
    """The arguments of the `Int8Linear` that stands for a layer of `model`."""
    layer: Any = model.get_submodule(name)
    tensors = {} if layer.bias is None else {"bias": layer.bias.detach()}
    if feed_forward := re.match(r"(.*(en|de)coder\.layers\.\d+)\.fc1", name):
        # The norm before fc1 blows a few channels up a hundredfold, and fc1 weighs them next to nothing. Moving that
        # gain into the weights, as SmoothQuant does, keeps both from rounding away.
        attention = "self_attn" if feed_forward[2] == "en" else "encoder_attn"
        norm: Any = model.get_submodule(f"{feed_forward[1]}.{attention}_layer_norm")
        tensors["input_scales"] = (norm.weight.abs() + norm.bias.abs()).clamp_min(1e-3)
    rows, scales = [], []
    for block in layer.weight.split(1024):
        block = block * tensors.get("input_scales", 1)
        scales.append(block.abs().amax(1).clamp_min_(1e-30) / 127)
        rows.append(block.div_(scales[-1][:, None]).round_().to(torch.int8))
    return tensors | {"weight": torch.cat(rows), "scales": torch.cat(scales)}


def with_int8(model: Any) -> Any:
    """A copy of `model` with int8 linear layers. It shares the other weights, and `model` is left as it is."""
    replacements = {id(layer): Int8Linear(**quantize(model, name)) for name, layer in linear_layers(model).items()}
    shared = {id(tensor): tensor for tensor in (*model.parameters(), *model.buffers())}
    return copy.deepcopy(model, shared | replacements).eval()


class _OneDnnLinear(TorchFunctionMode):
    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is nn.functional.linear and len(args) == 3 and args[0].dtype == args[1].dtype == torch.float32:
            return torch.ops.mkldnn._linear_pointwise(*args, "none", [], "")
        return func(*args, **kwargs or {})


def fastest_kernels(model: Any) -> AbstractContextManager[Any]:
    """In this thread, run float32 linear layers by oneDNN, which is quicker than torch's default at few rows.

    It reads the model's own weights, so there is no copy to go stale.
    """
    in_float = model.dtype == torch.float32 and not is_int8(model.lm_head)
    return _OneDnnLinear() if in_float and model.device.type == "cpu" and _has_onednn() else nullcontext()

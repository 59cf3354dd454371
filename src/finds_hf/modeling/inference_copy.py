"""The quickest form of a caller's model for its device, kept in step with the model's weights."""

import copy
import threading
from typing import Any

import torch

from .linear_kernels import activation_levels, linear_layers, with_int8


def fast_precision(device: torch.device) -> torch.dtype:
    """int8 on a CPU with a kernel for it, bfloat16 on a GPU that has it, and otherwise float32."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.bfloat16
    return torch.int8 if device.type == "cpu" and activation_levels() else torch.float32


class InferenceCopy:
    """Never changes the model it is given, and makes its copy again when that model's weights have changed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._made_from: Any = None
        self._copy: Any = None

    def __reduce__(self) -> Any:
        return type(self), ()

    def of(self, model: Any) -> Any:
        precision = fast_precision(model.device)
        if model.dtype != torch.float32 or precision == torch.float32 or not linear_layers(model):
            return model  # Its owner, or this processor, has chosen a precision already.
        with self._lock:
            state = _state(model)
            if state != self._made_from:
                self._copy = with_int8(model) if precision == torch.int8 else _cast(model, precision)
                self._made_from = state
            self._copy.generation_config = model.generation_config
            return self._copy


def _state(model: Any) -> Any:
    """Version counters miss writes through `.data`, so a sample of each tensor's values is compared too."""
    tensors = [*model.parameters(), model.final_logits_bias]
    with torch.no_grad():
        sample = torch.cat([tensor.diagonal()[:64] if tensor.ndim == 2 else tensor[:8] for tensor in tensors])
    counters = [(tensor.data_ptr(), tensor.is_inference() or tensor._version) for tensor in tensors]
    adapters = [(m.disable_adapters, m.active_adapters) for m in model.modules() if "_disable_adapters" in vars(m)]
    return counters, adapters, sample.cpu().numpy().tobytes()


def _cast(model: Any, dtype: torch.dtype) -> Any:
    weights = {id(weight): torch.nn.Parameter(weight.detach().to(dtype), False) for weight in model.parameters()}
    return copy.deepcopy(model, weights).eval()

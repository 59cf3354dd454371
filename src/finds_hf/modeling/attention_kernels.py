"""Attention for fast inference. Beside int8 linear layers it runs in bfloat16, where the processor has that."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from .linear_kernels import activation_levels, cpu_has, is_int8


def cpu_has_bfloat16() -> bool:
    return cpu_has("avx512_bf16", "amx_bf16")


def attends_in_bfloat16(layer: Any) -> bool:
    """Whether a model with this linear layer narrows its queries, keys and values."""
    return is_int8(layer) and cpu_has_bfloat16() and activation_levels() == 127


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    """Each is [B, H, L, D], and `bias` is added to the scores."""
    if keys.dtype != torch.bfloat16 or not keys.is_cpu:
        return scaled_dot_product_attention(queries, keys, values, bias)
    # The CPU's fused kernel is no quicker in bfloat16 than in float32. oneDNN's products take half its time.
    scores = queries @ keys.mT
    return torch.add(bias, scores, alpha=keys.shape[3] ** -0.5, out=scores).softmax(-1) @ values


def by_head(states: Tensor, heads: int, dtype: torch.dtype) -> Tensor:
    """[B, L, H * D] to [B, H, L, D]."""
    return states.unflatten(2, (heads, -1)).transpose(1, 2).to(dtype, memory_format=torch.contiguous_format)


def side_by_side(heads: Tensor, dtype: torch.dtype) -> Tensor:
    """[B, H, L, D] to [B, L, H * D]."""
    return heads.transpose(1, 2).to(dtype, memory_format=torch.contiguous_format).flatten(2)

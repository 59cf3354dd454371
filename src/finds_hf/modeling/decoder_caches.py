"""The keys and values of the dialogues being summarized, for the decoder's cross-attention."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence


class SeparateSources:
    """Each dialogue on its own, for a CPU: no padding is read, and a dialogue's sums are the same in any batch."""

    def __init__(self, layers: Any, sources: Sequence[Tensor]) -> None:
        self.dialogues = [_project(layers, states[None]).unbind() for states in sources]

    def attend(self, layer: int, queries: Tensor) -> Tensor:
        pairs = zip(queries.split(1), self.dialogues, strict=True)
        mixed = [scaled_dot_product_attention(own, cache[2 * layer], cache[2 * layer + 1]) for own, cache in pairs]
        return mixed[0] if len(mixed) == 1 else torch.cat(mixed)

    def keep(self, rows: Sequence[int]) -> None:
        self.dialogues = [self.dialogues[row] for row in rows]


class PaddedSources:
    """All dialogues in one tensor, for an accelerator, where each call costs more than the padding does."""

    def __init__(self, layers: Any, sources: Sequence[Tensor]) -> None:
        self.cache = _project(layers, pad_sequence(list(sources), batch_first=True))
        real = torch.arange(self.cache.shape[3]) < torch.tensor([len(states) for states in sources])[:, None]
        self.mask = real.to(self.cache).log()[:, None, None]  # [B, 1, 1, L]

    def attend(self, layer: int, queries: Tensor) -> Tensor:
        return scaled_dot_product_attention(queries, self.cache[2 * layer], self.cache[2 * layer + 1], self.mask)

    def keep(self, rows: Sequence[int]) -> None:
        self.cache, self.mask = keep_rows(self.cache, rows), self.mask[list(rows)]


def _project(layers: Any, states: Tensor) -> Tensor:
    """[B, L, D] to each layer's keys and then values, [2 * layers, B, H, L, D / H]."""
    attention = layers[0].encoder_attn
    cache = empty((2 * len(layers), len(states), attention.num_heads, states.shape[1], attention.head_dim), states)
    projections = (each for layer in layers for each in (layer.encoder_attn.k_proj, layer.encoder_attn.v_proj))
    for part, projection in zip(cache.transpose(2, 3).unbind(), projections, strict=True):
        part.copy_(projection(states).view(part.shape))
    return cache


def keep_rows(cache: Tensor, rows: Sequence[int]) -> Tensor:
    """`cache[:, rows]` in place. Each row must stay where it is or move down into a place that was freed."""
    for place, row in enumerate(rows):
        if place != row:
            cache[:, place] = cache[:, row]
    return cache[:, : len(rows)]


def empty(shape: tuple[int, ...], like: Tensor) -> Tensor:
    if like.device.type != "cpu":
        return like.new_empty(shape)
    # NumPy asks for huge pages, which the kernel hands over ten times faster than small ones.
    raw = np.empty((*shape[:-1], shape[-1] * like.element_size()), np.uint8)
    return torch.from_numpy(raw).view(like.dtype)

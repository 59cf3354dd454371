"""The two ways of fusing the structures into the encoder's self-attention."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers.models.bart.modeling_bart import BartAttention

from .attention_kernels import attend, attends_in_bfloat16, by_head, side_by_side
from .configuration_finds import FinDSConfig

_SCORES_AT_ONCE = 1 << 22  # Long dialogues take a few heads at a time, so that their scores stay in the CPU's cache.


class Structures(NamedTuple):
    masks: Tensor  # [B, S, L, L], 0 or 1
    padding: Tensor | None  # [B, 1, 1, L], added to the scores; None where nothing is padded


class StructureGates(nn.Module):
    """One bias for each head and structure. A module of its own, so that peft can train and save it."""

    def __init__(self, heads: int, structures: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(heads, structures))

    def forward(self, masks: Tensor, heads: slice = slice(None)) -> Tensor:
        """[B, S, L, L] to [B, H, L, L]."""
        gates = self.weight[heads].to(masks.dtype).expand(len(masks), -1, -1)
        return torch.bmm(gates, masks.flatten(2)).unflatten(2, masks.shape[2:])


class FusionOffset(nn.Linear):
    """What the paper's W^L adds to equal shares of BART's output projection. It starts at zero."""


class StructureAttention(BartAttention):
    def __init__(self, config: FinDSConfig, layer_idx: int) -> None:
        heads = config.encoder_attention_heads
        super().__init__(config.d_model, heads, config.attention_dropout, config=config, layer_idx=layer_idx)
        if config.fusion == "gated":
            self.gates = StructureGates(heads, len(config.structures))
        else:
            self.fusion_offset = FusionOffset(len(config.structures) * config.d_model, config.d_model, bias=False)

    def forward(
        self, hidden_states: Tensor, *, structures: Structures, attention_mask: Any = None, **kwargs: Any
    ) -> tuple[Tensor, Tensor | None]:
        # BART's `attention_mask` takes a different form for each back end, so `structures` carries the padding.
        if self.config.fusion == "paper":
            return self._attend_under_each_mask(hidden_states, structures)
        if self.narrows:
            return self._attend_in_bfloat16(hidden_states, structures), None
        return super().forward(hidden_states, attention_mask=self._bias(structures), **kwargs)

    @property
    def narrows(self) -> bool:
        """Whether attention runs in bfloat16 between int8 layers. Eager attention is asked for to see its weights."""
        plain = self.config.fusion == "gated" and self.config._attn_implementation != "eager"
        return plain and attends_in_bfloat16(self.q_proj)

    def _bias(self, structures: Structures, heads: slice = slice(None)) -> Tensor:
        bias = self.gates(structures.masks, heads)
        return bias if structures.padding is None else bias.add_(structures.padding)

    def _heads(self, hidden_states: Tensor, dtype: torch.dtype) -> list[Tensor]:
        """Queries, keys and values, each [B, H, L, D]."""
        return [by_head(each(hidden_states), self.num_heads, dtype) for each in (self.q_proj, self.k_proj, self.v_proj)]

    def _attend_in_bfloat16(self, hidden_states: Tensor, structures: Structures) -> Tensor:
        query, key, value = self._heads(hidden_states, torch.bfloat16)
        size = max(1, _SCORES_AT_ONCE // structures.masks[:, 0].numel())
        shares = [slice(first, first + size) for first in range(0, self.num_heads, size)]
        mixed = [attend(query[:, some], key[:, some], value[:, some], self._bias(structures, some)) for some in shares]
        return self.out_proj(side_by_side(torch.cat(mixed, dim=1), hidden_states.dtype))

    def _attend_under_each_mask(self, hidden_states: Tensor, structures: Structures) -> tuple[Tensor, Tensor]:
        query, key, value = self._heads(hidden_states, hidden_states.dtype)
        scores = (query * self.scaling) @ key.transpose(2, 3)
        scores = scores[:, None] * structures.masks[:, :, None]  # [B, S, H, L, L]; equation 5: the mask multiplies
        if structures.padding is not None:
            scores = scores + structures.padding[:, None]
        weights = nn.functional.dropout(scores.softmax(-1), self.dropout, self.training)
        heads = (weights @ value[:, None]).permute(0, 3, 1, 2, 4).flatten(3)  # [B, L, S, H * D]; equation 3
        return self.out_proj(heads.mean(2)) + self.fusion_offset(heads.flatten(2)), weights.mean(1)  # Equation 2

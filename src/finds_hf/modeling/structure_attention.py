"""The two ways of fusing the structures into the encoder's self-attention."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers.models.bart.modeling_bart import BartAttention

from .configuration_finds import FinDSConfig


class Structures(NamedTuple):
    masks: Tensor  # [B, S, L, L], 0 or 1
    padding: Tensor | None  # [B, 1, 1, L], added to the scores; None where nothing is padded


class StructureGates(nn.Module):
    """One bias for each head and structure. A module of its own, so that peft can train and save it."""

    def __init__(self, heads: int, structures: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(heads, structures))

    def forward(self, masks: Tensor) -> Tensor:
        """[B, S, L, L] to [B, H, L, L]."""
        gates = self.weight.to(masks.dtype).expand(len(masks), -1, -1)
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
        bias = self.gates(structures.masks)
        if structures.padding is not None:
            bias = bias.add_(structures.padding)
        return super().forward(hidden_states, attention_mask=bias, **kwargs)

    def _attend_under_each_mask(self, hidden_states: Tensor, structures: Structures) -> tuple[Tensor, Tensor]:
        query, key, value = (
            projection(hidden_states).unflatten(-1, (self.num_heads, -1)).transpose(1, 2)  # [B, H, L, D]
            for projection in (self.q_proj, self.k_proj, self.v_proj)
        )
        scores = (query * self.scaling) @ key.transpose(2, 3)
        scores = scores[:, None] * structures.masks[:, :, None]  # [B, S, H, L, L]; equation 5: the mask multiplies
        if structures.padding is not None:
            scores = scores + structures.padding[:, None]
        weights = nn.functional.dropout(scores.softmax(-1), self.dropout, self.training)
        heads = (weights @ value[:, None]).permute(0, 3, 1, 2, 4).flatten(3)  # [B, L, S, H * D]; equation 3
        return self.out_proj(heads.mean(2)) + self.fusion_offset(heads.flatten(2)), weights.mean(1)  # Equation 2

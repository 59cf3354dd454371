"""BART's decoder one step at a time, for a batch of dialogues. A dialogue's beams are the queries of one attention."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import layer_norm

from .attention_kernels import by_head, side_by_side
from .decoder_caches import Past, Sources, cache_dtype


class StepDecoder:
    def __init__(self, model: Any, sources: Sequence[Tensor]) -> None:
        """`sources` are the dialogues' encoder states, each [L, D] with no padding."""
        self.model, self.decoder, self.dtype = model, model.model.decoder, cache_dtype(model)
        self.sources, self.past, self.position = Sources(model, sources), Past(model, len(sources)), 0

    def start(self, prompt: Sequence[int]) -> Tensor:
        """Feed every dialogue the same first tokens at once. Returns the next token's logits, [B, 1, V]."""
        self.past.start(len(prompt))
        tokens = torch.tensor(prompt, device=self.model.device).expand(len(self.past.visible), -1)
        states = self._run(tokens, len(prompt))
        self.past.visible = self.past.visible[:, :, -1:]
        return self._logits(states[:, -1:].contiguous())

    def step(self, tokens: Tensor, parents: Tensor) -> Tensor:
        """Feed `tokens` [B, beams], each after the beam in `parents`. Returns logits, [B, beams, V]."""
        self.past.branch(parents)
        return self._logits(self._run(tokens, 1))

    def keep(self, rows: Sequence[int]) -> None:
        """Go on with these dialogues only, in the order that `rows_to_keep` gave."""
        self.past.keep(rows)
        self.sources.keep(rows)

    def _run(self, tokens: Tensor, positions: int) -> Tensor:
        decoder, heads = self.decoder, self.model.config.decoder_attention_heads
        places = decoder.embed_positions.weight[decoder.embed_positions.offset + self.position :][:positions]
        self.position += positions
        states = _normed(decoder.layernorm_embedding, decoder.embed_tokens(tokens), places)  # [B, beams, D]
        for index, layer in enumerate(decoder.layers):
            own, cross = layer.self_attn, layer.encoder_attn
            queries = by_head(own.q_proj(states), heads, self.dtype)
            mixed = self.past.attend(index, queries, own.k_proj(states), own.v_proj(states))
            states = _normed(layer.self_attn_layer_norm, own.out_proj(side_by_side(mixed, states.dtype)), states)
            mixed = self.sources.attend(index, by_head(cross.q_proj(states), heads, self.dtype))
            states = _normed(layer.encoder_attn_layer_norm, cross.out_proj(side_by_side(mixed, states.dtype)), states)
            states = _normed(layer.final_layer_norm, layer.fc2(layer.activation_fn(layer.fc1(states))), states)
        return states

    def _logits(self, states: Tensor) -> Tensor:
        return self.model.lm_head(states).float().add_(self.model.final_logits_bias)


def _normed(norm: Any, update: Tensor, residual: Tensor) -> Tensor:
    return layer_norm(update.add_(residual), norm.normalized_shape, norm.weight, norm.bias, norm.eps)

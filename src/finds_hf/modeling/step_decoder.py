"""BART's decoder one step at a time, for a batch of dialogues whose beams share everything they can.

The beams of a dialogue are the queries of one attention. They read one copy of the source's keys and values, and one
cache of every token any of them has fed in, under a mask that shows each beam its own ancestors. So nothing is copied
when beams change places.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import layer_norm, scaled_dot_product_attention

from .source_cache import PaddedSources, SeparateSources, empty, keep_rows

FIRST_STEPS = 40  # The cache starts with room for this many steps, and doubles when it is full.


class StepDecoder:
    def __init__(self, model: Any, sources: Sequence[Tensor], beams: int) -> None:
        """`sources` are the dialogues' encoder states, each [L, D] with no padding."""
        self.model, self.decoder, self.beams = model, model.model.decoder, beams
        self.heads, like = model.config.decoder_attention_heads, sources[0]
        self.sources = (SeparateSources if like.device.type == "cpu" else PaddedSources)(self.decoder.layers, sources)
        room = (beams * FIRST_STEPS, like.shape[1] // self.heads)
        self.past = empty((2 * len(self.decoder.layers), len(sources), self.heads, *room), like)  # Keys, then values.
        self.ancestors = like.new_zeros(len(sources), 1, 1, 0)  # [B, 1, beams, tokens fed in], added to the scores
        self.itself = torch.eye(beams).to(like).log()
        self.position = 0

    def start(self, prompt: Sequence[int]) -> Tensor:
        """Feed every dialogue the same first tokens at once. Returns the next token's logits, [B, 1, V]."""
        tokens = torch.tensor(prompt, device=self.past.device).expand(len(self.ancestors), -1)
        causal = self.past.new_ones(len(prompt), len(prompt)).tril().log().expand(len(tokens), 1, -1, -1)
        states = self._run(tokens, slice(0, len(prompt)), causal)
        self.position, self.ancestors = len(prompt), causal[:, :, -1:]
        return self._logits(states[:, -1:].contiguous())

    def step(self, tokens: Tensor, parents: Tensor) -> Tensor:
        """Feed `tokens` [B, beams], each after the beam in `parents`. Returns logits, [B, beams, V]."""
        inherited = self.ancestors.take_along_dim(parents[:, None, :, None], dim=2)
        self.ancestors = torch.cat([inherited, self.itself.expand(len(tokens), 1, -1, -1)], dim=3)
        states = self._run(tokens, slice(self.position, self.position + 1), self.ancestors)
        self.position += 1
        return self._logits(states)

    def keep(self, rows: Sequence[int]) -> None:
        """Go on with these dialogues only, ordered as `keep_rows` asks."""
        keep_rows(self.past[..., : self.ancestors.shape[3], :], rows)
        self.past, self.ancestors = self.past[:, : len(rows)], self.ancestors[list(rows)]
        self.sources.keep(rows)

    def _run(self, tokens: Tensor, positions: slice, visible: Tensor) -> Tensor:
        decoder, end = self.decoder, visible.shape[3]
        if end > self.past.shape[3]:
            grown = empty((*self.past.shape[:3], 2 * end, self.past.shape[4]), self.past)
            grown[..., : self.past.shape[3], :] = self.past
            self.past = grown
        places = decoder.embed_positions.weight[decoder.embed_positions.offset :][positions]
        states = _normed(decoder.layernorm_embedding, decoder.embed_tokens(tokens), places)  # [B, beams, D]
        by_head = (*tokens.shape, self.heads, -1)
        # Every layer's views in two calls: at one dialogue, the number of calls sets the speed.
        past = self.past[..., :end, :].unbind()
        fresh = self.past[..., end - tokens.shape[1] : end, :].transpose(2, 3).unbind()
        for index, layer in enumerate(decoder.layers):
            own, cross, keys, values = layer.self_attn, layer.encoder_attn, 2 * index, 2 * index + 1
            fresh[keys].copy_(own.k_proj(states).view(by_head))
            fresh[values].copy_(own.v_proj(states).view(by_head))
            queries = own.q_proj(states).view(by_head).transpose(1, 2)
            mixed = scaled_dot_product_attention(queries, past[keys], past[values], visible)
            states = _normed(layer.self_attn_layer_norm, own.out_proj(mixed.transpose(1, 2).flatten(2)), states)
            mixed = self.sources.attend(index, cross.q_proj(states).view(by_head).transpose(1, 2))
            states = _normed(layer.encoder_attn_layer_norm, cross.out_proj(mixed.transpose(1, 2).flatten(2)), states)
            states = _normed(layer.final_layer_norm, layer.fc2(layer.activation_fn(layer.fc1(states))), states)
        return states

    def _logits(self, states: Tensor) -> Tensor:
        return self.model.lm_head(states).float().add_(self.model.final_logits_bias)


def _normed(norm: Any, update: Tensor, residual: Tensor) -> Tensor:
    return layer_norm(update.add_(residual), norm.normalized_shape, norm.weight, norm.bias, norm.eps)

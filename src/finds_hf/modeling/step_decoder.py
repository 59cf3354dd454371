"""BART's decoder one step at a time, for a batch of dialogues whose beams share everything they can.

The beams of a dialogue are the queries of one attention. They read one copy of the source's keys and values, and one
cache of every token any of them has fed in, under a mask that shows each beam its own ancestors. So nothing is copied
when beams change places.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import layer_norm, scaled_dot_product_attention

FIRST_STEPS = 48  # The cache starts with room for this many steps, and doubles when it is full.
_ALIGNMENT = 16  # Sources are padded to whole vectors, which keeps sums the same in any batch.


class StepDecoder:
    def __init__(self, model: Any, sources: Sequence[Tensor], beams: int) -> None:
        """`sources` are the dialogues' encoder states, each [L, D] with no padding."""
        self.model, self.decoder, self.beams = model, model.model.decoder, beams
        self.heads, like = model.config.decoder_attention_heads, sources[0]
        longest = -(-max(map(len, sources)) // _ALIGNMENT) * _ALIGNMENT
        shape = (len(self.decoder.layers), 2, len(sources), self.heads)
        self.source = _zeros((*shape, longest, like.shape[1] // self.heads), like)  # [layers, 2, B, H, L, D / H]
        self.past = _zeros((*shape, beams * FIRST_STEPS, like.shape[1] // self.heads), like)
        self.lengths = [len(states) for states in sources]
        real = torch.arange(longest) < torch.tensor(self.lengths)[:, None]
        self.source_mask = real.to(like).log()[:, None, None]  # [B, 1, 1, L]
        self.ancestors = like.new_zeros(len(sources), 1, 1, 0)  # [B, 1, beams, tokens fed in]
        self.position = 0
        self._project_sources(sources, real.to(like.device))

    def _project_sources(self, sources: Sequence[Tensor], real: Tensor) -> None:
        # A CPU is quickest with one dialogue in its cache at a time, and a GPU with all of them in one product.
        on_cpu = real.device.type == "cpu"
        places = None if on_cpu else real.nonzero(as_tuple=True)
        for row, states in enumerate(sources if on_cpu else [torch.cat(tuple(sources))]):
            for layer, cache in zip(self.decoder.layers, self.source, strict=True):
                for projection, part in zip((layer.encoder_attn.k_proj, layer.encoder_attn.v_proj), cache, strict=True):
                    by_head = projection(states).unflatten(1, (self.heads, -1))
                    part.transpose(1, 2)[places or (row, slice(len(states)))] = by_head

    def start(self, prompt: Sequence[int]) -> Tensor:
        """Feed every dialogue the same first tokens at once. Returns the next token's logits, [B, 1, V]."""
        tokens = torch.tensor(prompt, device=self.past.device).expand(len(self.lengths), -1)
        causal = self.past.new_ones(len(prompt), len(prompt)).tril().log().expand(len(tokens), 1, -1, -1)
        states = self._run(tokens, slice(0, len(prompt)), causal)
        self.position, self.ancestors = len(prompt), causal[:, :, -1:]
        return self._logits(states[:, -1:].contiguous())

    def step(self, tokens: Tensor, parents: Tensor) -> Tensor:
        """Feed `tokens` [B, beams], each after the beam in `parents`. Returns logits, [B, beams, V]."""
        inherited = self.ancestors.take_along_dim(parents[:, None, :, None], dim=2)
        own = torch.eye(self.beams, dtype=inherited.dtype, device=inherited.device).log_()
        self.ancestors = torch.cat([inherited, own.expand(len(tokens), 1, -1, -1)], dim=3)
        states = self._run(tokens, slice(self.position, self.position + 1), self.ancestors)
        self.position += 1
        return self._logits(states)

    def keep(self, rows: Sequence[int]) -> None:
        """Go on with these dialogues only. Each must stay where it is or move down into a place that was freed."""
        fed = self.ancestors.shape[3]
        for place, row in enumerate(rows):
            if place != row:
                self.source[:, :, place] = self.source[:, :, row]
                self.past[:, :, place, :, :fed] = self.past[:, :, row, :, :fed]
        self.lengths = [self.lengths[row] for row in rows]
        longest = -(-max(self.lengths) // _ALIGNMENT) * _ALIGNMENT
        self.source, self.past = self.source[:, :, : len(rows), :, :longest], self.past[:, :, : len(rows)]
        self.source_mask, self.ancestors = self.source_mask[list(rows), ..., :longest], self.ancestors[list(rows)]

    def _run(self, tokens: Tensor, positions: slice, visible: Tensor) -> Tensor:
        decoder, end = self.decoder, visible.shape[3]
        if end > self.past.shape[4]:
            grown = _zeros((*self.past.shape[:4], 2 * end, self.past.shape[5]), self.past)
            grown[..., : self.past.shape[4], :] = self.past
            self.past = grown
        places = decoder.embed_positions.weight[decoder.embed_positions.offset :][positions]
        states = _normed(decoder.layernorm_embedding, decoder.embed_tokens(tokens), places)  # [B, beams, D]
        by_head = (*tokens.shape, self.heads, -1)
        # Views by layer, made in a few calls: at one dialogue the number of calls sets the speed.
        past, source = self.past[..., :end, :].flatten(0, 1).unbind(), self.source.flatten(0, 1).unbind()
        fresh = self.past[..., end - tokens.shape[1] : end, :].flatten(0, 1).transpose(2, 3).unbind()
        for index, layer in enumerate(decoder.layers):
            own, keys, values = layer.self_attn, 2 * index, 2 * index + 1
            fresh[keys].copy_(own.k_proj(states).view(by_head))
            fresh[values].copy_(own.v_proj(states).view(by_head))
            attended = _attend(own, states, by_head, past[keys], past[values], visible)
            states = _normed(layer.self_attn_layer_norm, attended, states)
            attended = _attend(layer.encoder_attn, states, by_head, source[keys], source[values], self.source_mask)
            states = _normed(layer.encoder_attn_layer_norm, attended, states)
            states = _normed(layer.final_layer_norm, layer.fc2(layer.activation_fn(layer.fc1(states))), states)
        return states

    def _logits(self, states: Tensor) -> Tensor:
        return self.model.lm_head(states).float().add_(self.model.final_logits_bias)


def _attend(attention: Any, states: Tensor, by_head: Any, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    queries = attention.q_proj(states).view(by_head).transpose(1, 2)
    mixed = scaled_dot_product_attention(queries, keys, values, mask)
    return attention.out_proj(mixed.transpose(1, 2).flatten(2))


def _normed(norm: Any, update: Tensor, residual: Tensor) -> Tensor:
    return layer_norm(update.add_(residual), norm.normalized_shape, norm.weight, norm.bias, norm.eps)


def _zeros(shape: tuple[int, ...], like: Tensor) -> Tensor:
    if like.device.type != "cpu":
        return like.new_zeros(shape)
    # NumPy asks for huge pages, which the kernel hands over ten times faster than small ones.
    raw = np.zeros((*shape[:-1], shape[-1] * like.element_size()), np.uint8)
    return torch.from_numpy(raw).view(like.dtype)

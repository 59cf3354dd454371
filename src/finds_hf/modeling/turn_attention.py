"""How much the decoder draws on each turn of a dialogue while it writes a sentence.

SDPA returns no weights, and hooks or a change of back end would disturb other threads. So the decoder's layers are
walked here, through their own modules, whatever their precision.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch import Tensor

from .linear_kernels import fastest_kernels


@torch.inference_mode()
def attention_by_turn(model: Any, inputs: Mapping[str, Tensor], sentences: Tensor) -> Tensor:
    """[S, turns], for one tokenized dialogue and the padded token ids [S, T] of sentences, each read on its own."""
    config = model.config
    with fastest_kernels(model):
        source = model.get_encoder()(**inputs).last_hidden_state
        fed = model.prepare_decoder_input_ids_from_labels(sentences)
        drawn = sum(cross_attention(model.get_decoder(), fed, source))  # [S, T, L]
    marks = sentences.new_tensor([config.bos_token_id, config.eos_token_id, config.pad_token_id])
    by_token = (drawn * torch.isin(sentences, marks, invert=True)[..., None]).sum(1)
    turns = torch.arange(inputs["topic_links"].shape[1], device=source.device)
    return by_token @ (inputs["turn_ids"][0, :, None] == turns).float()


def cross_attention(decoder: Any, tokens: Tensor, source: Tensor) -> Iterator[Tensor]:
    """Each layer's weights [S, T, L] times the lengths of the values they select, summed over heads.

    Heads with nothing to fetch rest on tokens whose values are short, which the weights alone would count.
    """
    places = decoder.embed_positions.weight[decoder.embed_positions.offset :][: tokens.shape[1]]
    states = decoder.layernorm_embedding(decoder.embed_tokens(tokens) + places)
    causal = states.new_ones(len(tokens), 1, len(places), len(places)).tril().log()
    for layer in decoder.layers:
        states = layer.self_attn_layer_norm(states + layer.self_attn(states, attention_mask=causal)[0])
        cross = layer.encoder_attn
        queries, keys, values = (
            projected.unflatten(-1, (cross.num_heads, -1)).transpose(1, 2)  # [S or 1, H, T or L, D / H]
            for projected in (cross.q_proj(states), cross.k_proj(source), cross.v_proj(source))
        )
        weights = (queries * cross.scaling @ keys.transpose(2, 3)).softmax(-1)
        yield (weights.float() * values.float().norm(dim=-1)[:, :, None]).sum(1)
        states = layer.encoder_attn_layer_norm(states + cross.out_proj((weights @ values).transpose(1, 2).flatten(2)))
        states = layer.final_layer_norm(states + layer.fc2(layer.activation_fn(layer.fc1(states))))

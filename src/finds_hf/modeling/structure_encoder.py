"""BART's encoder with the dialogue's structures in every self-attention (the paper's section 3.3)."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import initialization
from transformers.models.bart.modeling_bart import BartEncoder

from .configuration_finds import FinDSConfig
from .structure_attention import FusionOffset, StructureAttention, StructureGates, Structures
from .structures import COMPACT_INPUTS, MASK_INPUTS, stack_masks


class FinDSEncoder(BartEncoder):
    config_class = FinDSConfig
    _supports_flash_attn = _supports_flex_attn = False  # Neither takes a learned bias.

    def __init__(self, config: FinDSConfig) -> None:
        super().__init__(config)
        if config.structures:
            for index, layer in enumerate(self.layers):
                layer.self_attn = StructureAttention(config, index)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, StructureGates | FusionOffset):
            initialization.zeros_(module.weight)
        else:
            super()._init_weights(module)

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        name_mask: Tensor | None = None,
        **kwargs: Any,
    ) -> Any:
        """Takes the structures as `turn_ids`, `speaker_ids` and `topic_links`, or as the four masks."""
        inputs = {name: kwargs.pop(name, None) for name in COMPACT_INPUTS + MASK_INPUTS}
        tokens = inputs_embeds if input_ids is None else input_ids
        if tokens is not None and tokens.shape[1] > self.max_source_positions:
            raise ValueError(
                f"This dialogue has {tokens.shape[1]} tokens, and the model reads {self.max_source_positions} at once. "
                "Summarizer and the pipeline split long dialogues; the tokenizer's truncation=True cuts them."
            )
        if self.config.structures:
            kwargs["structures"] = self._structures(attention_mask, inputs)
            attention_mask = None
        return super().forward(
            input_ids=input_ids, attention_mask=attention_mask, inputs_embeds=inputs_embeds, **kwargs
        )

    def _structures(self, attention_mask: Tensor | None, inputs: dict[str, Tensor | None]) -> Structures:
        masks = stack_masks(self.config.structures, attention_mask, inputs)
        device = masks.device.type
        dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else self.dtype
        dtype = torch.bfloat16 if self.layers[-1].self_attn.narrows else dtype
        if attention_mask is None or attention_mask.all():
            return Structures(masks.to(dtype), None)
        # Half the minimum, so that adding a negative gate or score cannot overflow.
        padding = (attention_mask == 0).to(dtype) * (torch.finfo(dtype).min / 2)
        return Structures(masks.to(dtype), padding[:, None, None])

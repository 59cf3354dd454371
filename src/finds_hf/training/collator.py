"""Batches for training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers.models.bart.modeling_bart import shift_tokens_right

from finds_hf.modeling.structures import COMPACT_INPUTS, MISSING_STRUCTURES, expand_masks


@dataclass
class DataCollatorForFinDS:
    """Pads the tokenizer's rows and adds `ius_mask`, `gts_mask`, `inss_mask` and `itss_mask`, each [B, L, L].

    With `masks=False` the model expands the compact form itself, on its own device, to the same result.
    """

    tokenizer: Any
    model: Any = None
    pad_to_multiple_of: int | None = None
    masks: bool = True

    def __call__(self, features: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        if not all(name in features[0] for name in ("input_ids", *COMPACT_INPUTS)):
            raise ValueError(MISSING_STRUCTURES)
        rows = [{name: row[name] for name in self.tokenizer.model_input_names if name in row} for row in features]
        batch = dict(self.tokenizer.pad(rows, pad_to_multiple_of=self.pad_to_multiple_of, return_tensors="pt"))
        if self.masks:
            batch |= expand_masks(
                batch["turn_ids"], batch["speaker_ids"], batch["topic_links"], batch["attention_mask"]
            )
        if "labels" in features[0]:
            pad = self.tokenizer.pad_token_id
            labels = pad_sequence([torch.as_tensor(row["labels"]) for row in features], True, -100)
            batch["labels"] = labels.masked_fill(labels == pad, -100)
            # Under label smoothing the Trainer withholds the labels, and BART would feed its decoder the source.
            start = self.model.config.decoder_start_token_id if self.model else self.tokenizer.eos_token_id
            batch["decoder_input_ids"] = shift_tokens_right(batch["labels"], pad, start)
        if any(row.get("candidates") for row in features):
            batch["candidates"] = [row.get("candidates", ()) for row in features]
        return batch

"""From the compact form of a dialogue's structures to the paper's four masks (its section 3.2)."""

import torch
from torch import Tensor

COMPACT_INPUTS = ("turn_ids", "speaker_ids", "topic_links")
MASK_INPUTS = ("ius_mask", "gts_mask", "inss_mask", "itss_mask")

MISSING_STRUCTURES = (
    "FinDS needs the dialogue's structures as well as its tokens. Pass all of the tokenizer's output: "
    "inputs = tokenizer(dialogue, return_tensors='pt'); model.generate(**inputs) or model(**inputs). "
    "In training, batch with DataCollatorForFinDS."
)


def expand_masks(
    turn_ids: Tensor, speaker_ids: Tensor, topic_links: Tensor, attention_mask: Tensor | None = None
) -> dict[str, Tensor]:
    """The four [B, L, L] boolean masks. BOS and EOS see and are seen by every token; padding by none."""
    real = torch.ones_like(turn_ids, dtype=torch.bool) if attention_mask is None else attention_mask.bool()
    turns = turn_ids.clamp(min=0)
    rows = torch.arange(len(turns), device=turns.device)[:, None]
    links_by_token = topic_links.bool()[rows, turns]  # [B, L, T]
    same_speaker = speaker_ids[:, :, None] == speaker_ids[:, None, :]
    relations = (
        turn_ids[:, :, None] == turn_ids[:, None, :],
        links_by_token.transpose(1, 2)[rows, turns].transpose(1, 2),
        same_speaker,
        ~same_speaker,
    )
    outside = turn_ids < 0
    everywhere = outside[:, :, None] | outside[:, None, :]
    both_real = real[:, :, None] & real[:, None, :]
    return {name: (relation | everywhere) & both_real for name, relation in zip(MASK_INPUTS, relations, strict=True)}


def stack_masks(structures: list[str], attention_mask: Tensor | None, inputs: dict[str, Tensor | None]) -> Tensor:
    """[B, S, L, L] for the chosen structures, from masks where they are given, else from the compact form."""
    given = {name: tensor for name, tensor in inputs.items() if tensor is not None}
    names = [f"{structure}_mask" for structure in structures]
    if not given.keys() >= set(names):
        if not given.keys() >= set(COMPACT_INPUTS):
            raise ValueError(MISSING_STRUCTURES)
        given = expand_masks(given["turn_ids"], given["speaker_ids"], given["topic_links"], attention_mask) | given
    return torch.stack([given[name].bool() for name in names], dim=1)

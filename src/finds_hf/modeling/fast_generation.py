"""`generate` by the fast decoder, for the calls where it gives the stock result."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from .batch_encoding import encode
from .beam_search import Beams, search
from .decoder_batches import batches
from .search_settings import SearchSettings
from .structures import COMPACT_INPUTS, MASK_INPUTS

_INPUTS = ("input_ids", "attention_mask", "name_mask", *COMPACT_INPUTS, *MASK_INPUTS)


def fast_generate(model: Any, arguments: Mapping[str, Any]) -> Tensor | None:
    """The sequences for `generate`'s keyword `arguments`, or None if the call is not covered."""
    inputs = {name: arguments[name] for name in _INPUTS if arguments.get(name) is not None}
    overrides = {name: value for name, value in arguments.items() if name not in (*_INPUTS, "labels")}
    settings = SearchSettings.covering(model, overrides)
    if settings is None or not runs_plainly(model) or not _padded_on_the_right(inputs):
        return None
    searches = [Beams(settings) for _ in inputs["input_ids"]]
    for rows in batches(model, inputs["attention_mask"].sum(1).tolist(), settings.num_beams):
        sources = encode(model, {name: tensor[rows] for name, tensor in inputs.items()})
        search(model, sources, [searches[row] for row in rows])
    best = [torch.tensor(each.tokens) for beams in searches for each in beams.finished[: settings.num_return_sequences]]
    return pad_sequence(best, batch_first=True, padding_value=settings.pad_token_id).to(model.device)


def runs_plainly(model: Any) -> bool:
    """Whether the model is on one device, with neither dropout nor autocast."""
    spread = len(set(getattr(model, "hf_device_map", {}).values())) > 1
    return not (model.training or spread or torch.is_autocast_enabled(model.device.type))


def _padded_on_the_right(inputs: Mapping[str, Any]) -> bool:
    if "input_ids" not in inputs or "attention_mask" not in inputs or not all(map(torch.is_tensor, inputs.values())):
        return False
    mask = inputs["attention_mask"].bool()
    return mask.ndim == 2 and mask.numel() > 0 and bool(mask[:, 0].all() and (mask[:, 1:] <= mask[:, :-1]).all())

"""Which dialogues are decoded together."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from typing import Any

from .decoder_caches import FIRST_SLOTS, cache_dtype, padded_length

_CACHE_BYTES = {"cpu": 800 << 20, "cuda": 4 << 30}  # BART-large takes 49 kB a position in bfloat16.
_SLOTS_A_BEAM = 16  # A token's slot is soon free again, unless the best beams go on from it.
_CPU_BEAMS = 160  # In one batch. Products gain nothing from more, and the logits would outgrow what glibc recycles.


def batches(model: Any, lengths: Sequence[int], beams: int, lanes: int = 1) -> Iterator[list[int]]:
    """Indices in batches of like length, longest first. Each run of `lanes` batches is alike, and fills the budget."""
    position = 2 * model.config.decoder_layers * model.config.d_model * cache_dtype(model).itemsize
    budget = _CACHE_BYTES.get(model.device.type, _CACHE_BYTES["cpu"]) // position
    order, device = sorted(range(len(lengths)), key=lambda index: -lengths[index]), model.device
    slots = max(FIRST_SLOTS, beams * _SLOTS_A_BEAM)
    while order:
        sizes = (padded_length(lengths[index], lengths[order[0]], device) + slots for index in order)
        room = sum(1 for _ in takewhile(lambda total: total <= budget, accumulate(sizes)))
        room = max(1, min(room, lanes * _CPU_BEAMS // beams) if device.type == "cpu" else room)
        size = room if len(order) >= 2 * room else -(-len(order) // -(-len(order) // room))  # No nearly empty batch.
        yield from (order[lane:size:lanes] for lane in range(min(lanes, size)))
        del order[:size]

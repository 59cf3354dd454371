"""The encoder's pass over a batch that is to be decoded."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from .cpu_lanes import stop_if_abandoned
from .linear_kernels import fastest_kernels
from .structures import MASK_INPUTS

_STEP = 16  # Softmax is several times slower on the part of a row that does not fill a vector.
_CPU_TOKENS = 1024  # In one call. More would fall out of the processor's cache.


def encode(model: Any, inputs: Mapping[str, Tensor]) -> list[Tensor]:
    """The states of each dialogue, [L, D] with no padding. `inputs` is a batch padded on the right."""
    lengths, states = inputs["attention_mask"].sum(1).tolist(), list[Tensor]()
    # Small temporaries are recycled only once glibc has seen a large block freed; else each one faults in anew.
    torch.empty(31 << 20, dtype=torch.uint8)
    with torch.inference_mode(), fastest_kernels(model):
        for rows, length in _calls(model, lengths):
            stop_if_abandoned()
            part = {name: _resized(name, tensor[rows], length).to(model.device) for name, tensor in inputs.items()}
            states += model.model.encoder(**part)[0]
        return [row[:length] for row, length in zip(states, lengths, strict=True)]


def _calls(model: Any, lengths: Sequence[int]) -> Iterator[tuple[list[int], int]]:
    """Rows, and the length they are padded to. On a CPU that is each one's own, so a batch changes no sum."""
    if model.device.type != "cpu":
        yield list(range(len(lengths))), max(lengths)
        return
    window = model.config.max_position_embeddings
    padded = [max(length, min(length + -length % _STEP, window)) for length in lengths]
    for length, group in groupby(range(len(lengths)), padded.__getitem__):
        rows, size = list(group), max(1, _CPU_TOKENS // length)
        yield from ((rows[first : first + size], length) for first in range(0, len(rows), size))


def _resized(name: str, tensor: Tensor, length: int) -> Tensor:
    if name == "topic_links":  # Its axes are turns.
        return tensor
    return pad(tensor, (0, length - tensor.shape[1]) * (2 if name in MASK_INPUTS else 1))

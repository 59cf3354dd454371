"""The keys and values that the step decoder attends to. A dialogue's beams share one copy of each.

On a CPU, where a dialogue's keys lie depends on that dialogue alone, so its sums are the same in any batch.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .attention_kernels import attend, attends_in_bfloat16

FIRST_SLOTS = 64
_STEP = 32  # Caches have a multiple of this many places: whole vectors, and few shapes for kernels to be built for.


def cache_dtype(model: Any) -> torch.dtype:
    return torch.bfloat16 if attends_in_bfloat16(model.lm_head) else model.dtype


def padded_length(length: int, longest: int, device: torch.device) -> int:
    """The places that a source takes. On an accelerator, a call for each length costs more than padding does."""
    length = length if device.type == "cpu" else longest
    step = _STEP << max(0, length.bit_length() - 8)
    return length + -length % step


class Sources:
    """The dialogues, for cross-attention. Neighbours of one padded length are attended to in one call."""

    def __init__(self, model: Any, sources: Sequence[Tensor]) -> None:
        longest, self.device = max(map(len, sources)), sources[0].device
        groups = groupby(enumerate(sources), lambda each: padded_length(len(each[1]), longest, self.device))
        self.groups = [_SourceGroup(model, dict(members), length) for length, members in groups]
        self.order: Tensor | None = None  # The rows as the groups hold them, once that is not their own order.

    def attend(self, layer: int, queries: Tensor) -> Tensor:
        parts = (queries if self.order is None else queries[self.order]).split([len(g.rows) for g in self.groups])
        mixed = [
            attend(part, group.layers[2 * layer], group.layers[2 * layer + 1], group.padding)
            for part, group in zip(parts, self.groups, strict=True)
        ]
        whole = mixed[0] if len(mixed) == 1 else torch.cat(mixed)
        return whole if self.order is None else whole[self.back]

    def keep(self, rows: Sequence[int]) -> None:
        places = {row: place for place, row in enumerate(rows)}
        self.groups = [group for group in self.groups if group.keep(places)]
        order = [row for group in self.groups for row in group.rows]
        self.order = None if order == sorted(order) else torch.tensor(order, device=self.device)
        self.back = None if self.order is None else self.order.argsort()


class _SourceGroup:
    def __init__(self, model: Any, sources: dict[int, Tensor], length: int) -> None:
        self.rows, first = list(sources), next(iter(sources.values()))
        states = first.new_zeros(len(sources), length, first.shape[1])
        for row, source in zip(states, sources.values(), strict=True):
            row[: len(source)] = source
        self.cache = _empty(model, len(sources), length)
        attentions = [layer.encoder_attn for layer in model.model.decoder.layers]
        projections = [each for attention in attentions for each in (attention.k_proj, attention.v_proj)]
        for part, projection in zip(self.cache.transpose(2, 3).unbind(), projections, strict=True):
            part.copy_(projection(states).view(part.shape))
        real = torch.arange(length) < torch.tensor([len(source) for source in sources.values()])[:, None]
        self.layers, self.padding = self.cache.unbind(), real.to(self.cache).log()[:, None, None]  # [B, 1, 1, L]

    def keep(self, places: dict[int, int]) -> bool:
        """Keep the rows that have a new place. Returns whether any does."""
        kept = rows_to_keep([row not in places for row in self.rows])
        if len(kept) < len(self.rows):
            self.cache, self.padding = _keep(self.cache, kept), self.padding[kept]
            self.layers = self.cache.unbind()
        self.rows = [places[self.rows[row]] for row in kept]
        return bool(kept)


class Past:
    """The tokens fed in so far, for self-attention. A mask shows each beam its own ancestors, so nothing is copied
    when beams change places. A token that is no beam's ancestor gives its slot to a new one.
    """

    def __init__(self, model: Any, dialogues: int) -> None:
        self.model, self.cache = model, _empty(model, dialogues, FIRST_SLOTS).zero_()
        self.visible = self.cache.new_full((dialogues, 1, 1, FIRST_SLOTS), -torch.inf)  # [B, 1, beams, slots]

    def start(self, tokens: int) -> None:
        """Make ready for a prompt, in which each token sees those before it."""
        causal = self.cache.new_ones(tokens, FIRST_SLOTS).tril().log()
        self.visible = causal.expand(len(self.visible), 1, -1, -1)
        self._write_to(torch.arange(tokens, device=causal.device).expand(len(self.visible), -1))

    def branch(self, parents: Tensor) -> None:
        """Make ready for a token after each of `parents` [B, beams], which count the tokens last fed in."""
        visible, beams = self.visible.take_along_dim(parents[:, None, :, None], dim=2), parents.shape[1]
        taken = visible[:, 0].amax(1)  # [B, slots]; minus infinity where no beam sees the slot
        if (lacking := beams - int(taken.isinf().sum(1).min())) > 0:
            more = lacking + -lacking % _STEP
            grown = _empty(self.model, len(visible), visible.shape[3] + more)
            grown[..., :-more, :], grown[..., -more:, :] = self.cache, 0
            self.cache = grown
            visible, taken = (torch.nn.functional.pad(each, (0, more), value=-torch.inf) for each in (visible, taken))
        slots = taken.argsort(dim=1, stable=True)[:, :beams]  # The first free ones.
        self.visible = visible.scatter_(3, slots[:, None, :, None], 0)
        self._write_to(slots)

    def attend(self, layer: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        """Takes in the new tokens' `keys` and `values`, each [B, beams, H * D]."""
        for index, new in ((2 * layer, keys), (2 * layer + 1, values)):
            self.by_slot[index].index_copy_(0, self.places, new.to(queries.dtype).view(len(self.places), -1))
        return attend(queries, self.layers[2 * layer], self.layers[2 * layer + 1], self.visible)

    def keep(self, rows: Sequence[int]) -> None:
        """Go on with these dialogues only, in the order that `rows_to_keep` gave."""
        self.cache, self.visible = _keep(self.cache, rows), self.visible[list(rows)]

    def _write_to(self, slots: Tensor) -> None:
        _, dialogues, heads, room, _ = self.cache.shape
        firsts = torch.arange(0, dialogues * heads * room, room, device=slots.device).view(dialogues, 1, heads)
        self.places = (firsts + slots[:, :, None]).flatten()
        # Every layer's views at once: at one dialogue, the number of calls sets the speed.
        self.layers, self.by_slot = self.cache.unbind(), self.cache.flatten(1, 3).unbind()


def rows_to_keep(done: Sequence[bool]) -> list[int]:
    """The unfinished rows, the last of them moved into the places of finished ones so that few caches move."""
    going = [row for row, finished in enumerate(done) if not finished]
    movers = (row for row in going if row >= len(going))
    return [next(movers) if done[place] else place for place in range(len(going))]


def _keep(cache: Tensor, rows: Sequence[int]) -> Tensor:
    for place, row in enumerate(rows):
        if place != row:
            cache[:, place] = cache[:, row]
    return cache[:, : len(rows)]


def _empty(model: Any, dialogues: int, places: int) -> Tensor:
    """Each layer's keys and then its values, [2 * layers, B, H, places, D / H]."""
    config, dtype, heads = model.config, cache_dtype(model), model.config.decoder_attention_heads
    shape = (2 * config.decoder_layers, dialogues, heads, places)
    if model.device.type != "cpu":
        return torch.empty(*shape, config.d_model // heads, dtype=dtype, device=model.device)
    # NumPy asks for huge pages, which the kernel hands over ten times faster than small ones.
    return torch.from_numpy(np.empty((*shape, config.d_model // heads * dtype.itemsize), np.uint8)).view(dtype)

"""An order of examples that leaves next to no padding."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from torch.utils.data import Sampler

_STEPS_SORTED_TOGETHER = 100


@dataclass
class LengthSampler(Sampler[int]):
    """Each optimizer step gets dialogues of like length, and each of its micro-batches summaries of like length.

    The order depends only on the seed, the epoch and the step's size, so not on the number of devices.
    """

    lengths: Sequence[tuple[int, int]]  # Source and target tokens.
    step_size: int
    seed: int
    epoch: int = 0

    def __len__(self) -> int:
        return len(self.lengths)

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __iter__(self) -> Iterator[int]:
        generator = random.Random(f"{self.seed} {self.epoch}")
        order = generator.sample(range(len(self)), len(self))
        whole = len(order) - len(order) % self.step_size
        steps = []
        for pool in _split(order[:whole], self.step_size * _STEPS_SORTED_TOGETHER):
            steps += _split(sorted(pool, key=lambda index: self.lengths[index][0]), self.step_size)
        generator.shuffle(steps)
        for step in [*steps, order[whole:]]:
            yield from sorted(step, key=lambda index: self.lengths[index][1])


def _split(items: list[int], size: int) -> list[list[int]]:
    return [items[start : start + size] for start in range(0, len(items), size)]

"""An order of examples that leaves next to no padding."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from torch.utils.data import Sampler

_STEPS_SORTED_TOGETHER = 100
_TARGET_TOKEN_COST = 2  # In source tokens: it also passes through the output layer.


@dataclass
class LengthSampler(Sampler[int | None]):
    """Each optimizer step gets dialogues of like length, and each of its micro-batches summaries of like length.

    The order depends only on the seed, the epoch and the step's size, so not on the number of devices. An epoch is
    filled up to a `multiple` with None, a row of no weight, where accelerate would repeat real rows.
    """

    lengths: Sequence[tuple[int, int]]  # Source and target tokens.
    step_size: int
    seed: int
    steps_done: Callable[[], int]  # Tells the epoch: `set_epoch` does not reach a sharded sampler after a resume.
    multiple: int = 1

    def __len__(self) -> int:
        return len(self.lengths) + -len(self.lengths) % self.multiple

    def __iter__(self) -> Iterator[int | None]:
        count = len(self.lengths)
        epoch = self.steps_done() // -(-count // self.step_size)
        generator = random.Random(f"{self.seed} {epoch}")
        order = generator.sample(range(count), count)
        whole = count - count % self.step_size
        steps = []
        for pool in _split(order[:whole], self.step_size * _STEPS_SORTED_TOGETHER):
            steps += _split(sorted(pool, key=lambda index: self.lengths[index][0]), self.step_size)
        generator.shuffle(steps)
        for step in [*steps, order[whole:]]:
            yield from sorted(step, key=self._cost)
        yield from [None] * (len(self) - count)

    def _cost(self, index: int) -> int:
        source, target = self.lengths[index]
        return source + _TARGET_TOKEN_COST * target


def _split(items: list[int], size: int) -> list[list[int]]:
    return [items[start : start + size] for start in range(0, len(items), size)]

"""From rows to the examples that are trained on, with a count of every row left out."""

import hashlib
import random
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from torch.utils.data import Dataset

from finds_hf.tokenization.tokenization_finds import FinDSTokenizer
from finds_hf.tokenization.turns import Turn
from finds_hf.training.data import Pair
from finds_hf.training.ranking import Candidate, distinct_prefixes


class Example(NamedTuple):
    """With stand-in names in place, as the model sees it."""

    turns: list[Turn]
    summary: str
    source_tokens: int
    target_tokens: int


@dataclass
class Examples(Dataset[dict[str, Any]]):
    """Tokenizes on demand, so memory holds only the text."""

    examples: Sequence[Example]
    tokenizer: FinDSTokenizer
    window: int
    candidates: Mapping[int, Sequence[Candidate]] = field(default_factory=dict)  # By index, for the ranking loss.

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int | None) -> dict[str, Any]:
        if index is None:  # The sampler's filler: with no label, it adds nothing to either loss.
            return dict(self.tokenizer("A: a"), labels=[-100])
        turns, summary, _, target_tokens = self.examples[index]
        lengths: dict[str, Any] = {"max_length": self.window, "max_target_length": target_tokens}
        row = dict(self.tokenizer(turns, text_target=summary, truncation=True, **lengths))
        return row | {"candidates": self.candidates[index]} if index in self.candidates else row

    @property
    def lengths(self) -> list[tuple[int, int]]:
        """The tokens that the encoder and the decoder take for each example."""
        return [
            (example.source_tokens, example.target_tokens + distinct_prefixes(self.candidates.get(index, ())))
            for index, example in enumerate(self.examples)
        ]


def dialogue_key(turns: Sequence[Turn]) -> bytes:
    """Equal for dialogues that differ only in case or spacing."""
    return hashlib.sha1("\n".join(f"{t.speaker}:{t.text}" for t in turns).casefold().encode()).digest()


def make_examples(
    pairs: Iterable[Pair],
    tokenizer: FinDSTokenizer,
    window: int,
    truncate: bool = False,
    held_out: Container[bytes] = (),
) -> tuple[list[Example], Counter[str]]:
    """The usable examples, and how many rows were `empty`, `held_out`, `too_long` or `truncated`."""
    examples, counts = [], Counter[str]()
    for turns, summary in pairs:
        if not any(turn.text for turn in turns) or not summary.strip():
            counts["empty"] += 1
        elif dialogue_key(turns) in held_out:
            counts["held_out"] += 1
        else:
            turns, stand_ins = tokenizer.with_stand_ins(turns)
            summary = stand_ins.apply(summary)
            source, target = sum(tokenizer.count_tokens(turns)) + 1, len(tokenizer(text_target=summary)["input_ids"])
            if target > tokenizer.model_max_length or (source > window and not truncate):
                counts["too_long"] += 1
                continue
            counts["truncated"] += source > window
            examples.append(Example(turns, summary, min(source, window), target))
    return examples, +counts


def fingerprint(examples: Iterable[Example]) -> str:
    digest = hashlib.sha1()
    for example in examples:
        digest.update(dialogue_key(example.turns) + example.summary.encode())
    return digest.hexdigest()[:16]


def take(examples: Sequence[Example], start: int, count: int) -> list[Example]:
    """`count` examples from place `start` of a fixed shuffle that wraps round, so that stages share out the data."""
    order = random.Random(0).sample(range(len(examples)), len(examples))
    return [examples[order[place % len(order)]] for place in range(start, start + count)]

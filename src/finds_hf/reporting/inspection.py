"""What the four structures are for one dialogue, and what an encoder does with them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations, product
from typing import Any, NamedTuple

import torch
from torch import Tensor

from finds_hf.hub.adapters import load_model, locate_base
from finds_hf.hub.loading import ModelName, is_adapter, locate, read_json
from finds_hf.modeling.configuration_finds import STRUCTURES
from finds_hf.modeling.structures import COMPACT_INPUTS, stack_masks
from finds_hf.tokenization.turns import Turn

STRUCTURE_NAMES = {
    "ius": "IUS: same turn",
    "gts": "GTS: shared topic",
    "inss": "InSS: same speaker",
    "itss": "ItSS: other speakers",
}
LEGIBLE_TURNS = 24
MOST_TURNS = 100
_LISTED_PAIRS, _LISTED_CONCEPTS = 4, 5


class WordPair(NamedTuple):
    first_word: str
    second_word: str
    concepts: list[str]


class TopicLink(NamedTuple):
    first_turn: int
    second_turn: int
    words: list[WordPair]


@dataclass(frozen=True)
class Excerpt:
    """Consecutive turns of a transcript, as the model sees them. `numbers` are their places in it."""

    turns: Sequence[Turn]
    numbers: range
    inputs: dict[str, Tensor]
    topic_links: list[TopicLink]

    @classmethod
    def of(cls, tokenizer: Any, turns: Sequence[Turn], numbers: range | None = None) -> "Excerpt":
        """The turns in `numbers` or, without it, as many of the first as a figure can label and the model can read."""
        wanted = numbers or range(min(len(turns), LEGIBLE_TURNS))
        seen = tokenizer.with_stand_ins(turns[wanted.start : min(wanted.stop, wanted.start + MOST_TURNS)])[0]
        fitting = sum(total < tokenizer.model_max_length for total in accumulate(tokenizer.count_tokens(seen)))
        if not fitting:
            raise ValueError(f"Turn {wanted.start} is longer than the model reads at once. Choose others with --turns.")
        shown = wanted[:fitting]
        if numbers and shown != numbers:
            raise ValueError(
                f"That is too much to draw at once. The most from there is --turns {shown[0]}-{shown[-1]}."
            )
        inputs = dict(tokenizer(seen[:fitting], return_tensors="pt"))
        links = list(_topic_links(tokenizer.lexicon, seen[:fitting], shown))
        return cls(turns[shown.start : shown.stop], shown, inputs, links)

    @property
    def turn_ids(self) -> Tensor:
        """Each token's turn, without BOS and EOS, as in every [L] below."""
        return self.inputs["turn_ids"][0, 1:-1]

    def masks(self) -> Tensor:
        """[4, L, L], in the order of `STRUCTURES`."""
        compact: dict[str, Tensor | None] = {name: self.inputs[name] for name in COMPACT_INPUTS}
        return stack_masks(list(STRUCTURES), None, compact)[0, :, 1:-1, 1:-1]

    def by_turn(self, by_token: Tensor) -> Tensor:
        """[..., L, L] to [..., T, T]: the mean over a turn's rows of the sum over a turn's columns."""
        member = (self.turn_ids[:, None] == torch.arange(len(self.turns))).float()
        return (member / member.sum(0).clamp(min=1)).T @ by_token.float() @ member

    @torch.inference_mode()
    def attention(self, model: Any, layer: int | None = None) -> Tensor:
        """[L, L]: the mean over heads and, unless one is given, layers. `model` must use eager attention.

        BOS and EOS soak up much of every row and belong to no turn, so the rows are shares of the rest.
        """
        if layer is not None and not 0 <= layer < model.config.encoder_layers:
            raise ValueError(f"There is no layer {layer}. Give --layer 0 to {model.config.encoder_layers - 1}.")
        layers = model.get_encoder()(**self.inputs, output_attentions=True).attentions
        weights = torch.stack([each[0].mean(0) for each in (layers if layer is None else [layers[layer]])]).mean(0)
        return torch.nn.functional.normalize(weights[1:-1, 1:-1], p=1, dim=1)

    def shares(self, attention: Tensor) -> dict[str, float]:
        """How much of the attention falls within each structure."""
        return dict(zip(STRUCTURES, (self.masks() * attention).sum(2).mean(1).tolist(), strict=True))


def _topic_links(lexicon: Any, turns: Sequence[Turn], numbers: range) -> Iterator[TopicLink]:
    words = [{word: set(lexicon.words[word]) for word in each} for each in lexicon.content_words(turns)]
    for (first, ours), (second, theirs) in combinations(zip(numbers, words, strict=True), 2):
        pairs = [
            WordPair(one, other, sorted(lexicon.concepts[concept] for concept in shared))
            for one, other in product(ours, theirs)
            if (shared := ours[one] & theirs[other])
        ]
        if pairs:
            yield TopicLink(first, second, sorted(pairs, key=lambda pair: -len(pair.concepts)))


@torch.no_grad()
def structure_weights(model: Any) -> dict[str, Tensor]:
    """For each structure in use, [layers, heads]: its gates or, in the paper's fusion, how far W^L has moved."""
    config, rows = model.config, defaultdict(list)
    for layer in model.get_encoder().layers if config.structures else ():
        if config.fusion == "gated":
            by_structure = layer.self_attn.gates.weight.T
        else:
            offset = layer.self_attn.fusion_offset.weight  # [D, S * H * D / H]
            blocks = offset.unflatten(1, (len(config.structures), config.encoder_attention_heads, -1))
            by_structure = torch.linalg.vector_norm(blocks, dim=(0, 3))
        for structure, heads in zip(config.structures, by_structure, strict=True):
            rows[structure].append(heads)
    return {structure: torch.stack(heads) for structure, heads in rows.items()}


def load_baseline(name: ModelName | None, tokenizer: Any, chosen: ModelName | None = None) -> tuple[str, Any]:
    """A label and a plain BART to set beside the model `name`: the `chosen` one, or else an adapter's base.

    A merged checkpoint no longer holds its base, so there the baseline is its own weights without the structures.
    """
    source = locate(chosen or name)
    if not chosen and is_adapter(source):
        source = locate_base(source)
    model, own = load_model(source, lexicon=tokenizer.lexicon, attn_implementation="eager", structures=[])
    if own.get_vocab() != tokenizer.get_vocab() or own.model_max_length < tokenizer.model_max_length:
        raise ValueError(f"{chosen} has another vocabulary or a shorter window. Give the model's own base BART.")
    plain = not is_adapter(source) and read_json(source / "config.json")["model_type"] == "bart"
    return "Plain BART" if plain else "FinDS without structures", model


def describe(excerpt: Excerpt, shares: Mapping[str, Mapping[str, float]]) -> str:
    """The topic links with the words and concepts behind them, then each encoder's `Excerpt.shares`."""
    count = len(excerpt.turns)
    lines = [f"Topic links: {len(excerpt.topic_links)} of {count * (count - 1) // 2} pairs of turns"]
    for *ends, pairs in excerpt.topic_links:
        lines.append(" - ".join(f"[{n}] {excerpt.turns[n - excerpt.numbers[0]].speaker}".rstrip() for n in ends))
        for one, other, concepts in pairs[:_LISTED_PAIRS]:
            rest = f" and {len(concepts) - _LISTED_CONCEPTS} more" if concepts[_LISTED_CONCEPTS:] else ""
            lines.append(f"    {one} ~ {other}: {', '.join(concepts[:_LISTED_CONCEPTS])}{rest}")
        if pairs[_LISTED_PAIRS:]:
            lines.append(f"    and {len(pairs) - _LISTED_PAIRS} more, which --json lists")
    lines += ["", "  ".join([f"{'Attention within':<20}", *shares])]
    for structure, name in STRUCTURE_NAMES.items():
        cells = (f"{each[structure]:>{len(label)}.0%}" for label, each in shares.items())
        lines.append("  ".join([f"{name:<20}", *cells]))
    return "\n".join(lines)

"""The steps from dialogues to summaries, shared by the pipeline and `Summarizer`.

It reaches the text side only through the tokenizer and the plans and passages that the tokenizer makes.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import torch
from torch import Tensor
from tqdm.auto import tqdm

from .batch_encoding import encode
from .beam_search import Beams, search
from .cpu_lanes import lane_count, run_in_lanes
from .decoder_batches import batches
from .fast_generation import runs_plainly
from .linear_kernels import fastest_kernels
from .search_settings import SearchSettings

_ATTEMPTS = 4
_CUT = "…"
_SCORING_BATCH = 4

T = TypeVar("T")
_Finder = Callable[[Mapping[int, set[str]]], list[list[str]]]  # From rows, with their banned words, to their beams.


@dataclass(frozen=True)
class SummaryWriter:
    """Holds no state of its own, so threads may share it."""

    model: Any
    tokenizer: Any

    def summarize(
        self, plans: Sequence[Any], evidence: bool = False, progress: bool = False, **generation: Any
    ) -> list[dict[str, Any]]:
        """A result for each of the tokenizer's reading plans. All their passages are batched together."""
        notes = iter(self.write([passage for plan in plans for passage in plan.passages], progress, **generation))
        write = partial(self.write, **generation)
        results = [plan.result([next(notes) for _ in plan.passages], write) for plan in plans]
        for plan, result in zip(plans, results, strict=True) if evidence else ():
            result["evidence"] = plan.evidence(result)
        return results

    def write(self, passages: Sequence[Any], progress: bool = False, **generation: Any) -> list[str]:
        """Each passage's summary."""
        texts = self._in_batches(self._write_batch, passages, generation, progress)
        return [passage.finish(text) for passage, text in zip(passages, texts, strict=True)]

    def candidates(self, passages: Sequence[Any], **generation: Any) -> list[list[str]]:
        """For each passage, the finished beams as the model wrote them, best first. "…" ends one that was cut off."""
        return self._in_batches(self._beams, passages, generation)

    def _in_batches(
        self,
        work: Callable[..., list[T]],
        passages: Sequence[Any],
        generation: Mapping[str, Any],
        progress: bool = False,
    ) -> list[T]:
        results: dict[int, T] = {}
        lengths = [sum(self.tokenizer.count_tokens(passage.turns)) + 1 for passage in passages]
        beams = generation.get("num_beams") or self.model.generation_config.num_beams or 1
        # Stock `generate` may sample, and two lanes would draw from one generator in no fixed order.
        is_fast = SearchSettings.covering(self.model, generation) and runs_plainly(self.model)
        lanes = lane_count(self.model, len(passages)) if is_fast else 1
        hidden = None if progress and len(passages) > 1 else True  # None shows the bar only on a terminal.
        with tqdm(total=len(passages), desc="Summarizing", unit="passage", leave=False, disable=hidden) as bar:

            def run(rows: list[int]) -> None:
                results.update(zip(rows, work([passages[row] for row in rows], generation), strict=True))
                bar.update(len(rows))

            run_in_lanes(run, batches(self.model, lengths, beams, lanes), lanes)
        return [results[row] for row in range(len(passages))]

    def _write_batch(self, passages: Sequence[Any], generation: Mapping[str, Any]) -> list[str]:
        """The best beam that says nothing unsupported. Where none does, search again without the offending words."""
        banned = [set[str]() for _ in passages]
        chosen, fewest = [""] * len(passages), [math.inf] * len(passages)
        pending, find = list(range(len(passages))), self._finder(passages, generation)
        for _ in range(_ATTEMPTS):
            for row, candidates in zip(pending, find({row: banned[row] for row in pending}), strict=True):
                for text in sorted(candidates, key=lambda text: text.endswith(_CUT)):
                    faults = passages[row].unsupported_words(text)
                    if len(faults) < fewest[row]:
                        chosen[row], fewest[row] = text, len(faults)
                    if not faults:
                        break
                    banned[row].update(faults, *(_with_next_word(word, text) for word in faults))
            if not (pending := [row for row in pending if fewest[row]]):
                break
        return chosen

    def _beams(self, passages: Sequence[Any], generation: Mapping[str, Any]) -> list[list[str]]:
        return self._finder(passages, generation)({row: set() for row in range(len(passages))})

    def _finder(self, passages: Sequence[Any], generation: Mapping[str, Any]) -> _Finder:
        """Encodes the passages once, for any number of searches."""
        inputs = self._tokenized([passage.turns for passage in passages])
        settings = SearchSettings.covering(self.model, generation)
        sources = encode(self.model, inputs) if settings and runs_plainly(self.model) else None
        limit = settings.max_length if settings else self._length_limit(generation)
        restart = (self.tokenizer.bos_token_id,) * 2  # In doubt, BART writes a second <s> in place of the first word.

        def find(banned: Mapping[int, set[str]]) -> list[list[str]]:
            bans = {row: [restart, *self._ban_tokens(words, inputs["input_ids"][row])] for row, words in banned.items()}
            if settings is None or sources is None:
                found = [self._stock(passages[row], ban, generation) for row, ban in bans.items()]
            else:
                searches = [Beams(settings, ban, passages[row].min_tokens) for row, ban in bans.items()]
                search(self.model, [sources[row] for row in bans], searches)
                found = [[list(each.tokens) for each in beams.finished] for beams in searches]
            return [[self._decoded(tokens, limit) for tokens in sequences] for sequences in found]

        return find

    def _length_limit(self, generation: Mapping[str, Any]) -> float:
        config = generation.get("generation_config") or self.model.generation_config
        new_tokens = generation.get("max_new_tokens") or config.max_new_tokens
        return new_tokens + 1 if new_tokens else generation.get("max_length") or config.max_length or math.inf

    def _decoded(self, tokens: list[int], limit: float) -> str:
        is_cut = len(tokens) - tokens.count(self.tokenizer.pad_token_id) >= limit
        return self.tokenizer.decode(tokens, skip_special_tokens=True) + _CUT * is_cut

    def _stock(self, passage: Any, banned: list[tuple[int, ...]], generation: Mapping[str, Any]) -> Any:
        least = passage.min_tokens
        theirs = generation.get("bad_words_ids", self.model.generation_config.bad_words_ids)
        own = {"bad_words_ids": [*map(list, banned), *(theirs or ())]}
        floor = {"min_length": max(least, self.model.generation_config.min_length or 0)} if least else {}
        output = self.model.generate(**self._tokenized([passage.turns]), **floor | dict(generation) | own)
        return getattr(output, "sequences", output).tolist()

    def _ban_tokens(self, words: set[str], source: Tensor) -> list[tuple[int, ...]]:
        """Each word's tokens, unless they begin a longer word of the source, as those of "Tom" do "Tomasz"."""
        if not words:
            return []
        ids = source.tolist()

        def begins_longer_word(ban: tuple[int, ...]) -> bool:
            ends = (
                i + len(ban) for i, token in enumerate(ids) if token == ban[0] and tuple(ids[i:][: len(ban)]) == ban
            )
            pieces = (self.tokenizer.convert_ids_to_tokens(ids[end]) for end in ends if end < len(ids))
            return any(piece[0].isascii() and piece[0].isalnum() for piece in pieces)  # A space is not ASCII here.

        bans = (tuple(row[1:-1]) for row in self.tokenizer(text_target=sorted(words))["input_ids"])
        return [ban for ban in bans if not begins_longer_word(ban)]

    def _tokenized(self, dialogues: Sequence[Any], summaries: Sequence[str] | None = None) -> dict[str, Tensor]:
        batch = self.tokenizer(
            dialogues, text_target=summaries, padding=True, padding_side="right", return_tensors="pt"
        )
        return dict(batch.to(self.model.device))

    def log_likelihood(self, dialogues: Sequence[Any], summaries: Sequence[str]) -> list[float]:
        """The log-probability of each summary given its dialogue, which must fit the model's window."""
        seen = [self.tokenizer.with_stand_ins(dialogue) for dialogue in dialogues]
        pairs = [(turns, stand_ins.apply(text)) for (turns, stand_ins), text in zip(seen, summaries, strict=True)]
        order = sorted(range(len(pairs)), key=lambda row: sum(len(turn.text) + 8 for turn in pairs[row][0]))
        scores: dict[int, float] = {}
        for start in range(0, len(order), _SCORING_BATCH):
            rows = order[start : start + _SCORING_BATCH]
            inputs = self._tokenized(*zip(*(pairs[row] for row in rows), strict=True))
            labels = inputs.pop("labels")
            with torch.inference_mode(), fastest_kernels(self.model):
                shifted = self.model.prepare_decoder_input_ids_from_labels(labels)
                logits = self.model(**inputs, decoder_input_ids=shifted, use_cache=False).logits.float()
                losses = torch.nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="none")
            scores.update(zip(rows, (-losses.view_as(labels).sum(1)).tolist(), strict=True))
        return [scores[row] for row in range(len(pairs))]


def _with_next_word(word: str, text: str) -> list[str]:
    """`word` with what follows it in `text`, which can be banned even where `word` alone cannot."""
    return re.findall(rf"(?<!\S){re.escape(word)}(?: \w+|['’]\w+|[^\w\s])", text)

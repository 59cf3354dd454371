"""Transformers' beam search, to the token, on the step decoder."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .cpu_lanes import stop_if_abandoned
from .decoder_caches import rows_to_keep
from .linear_kernels import fastest_kernels
from .search_settings import SearchSettings
from .step_decoder import StepDecoder

_BLOCK = 128


class Hypothesis(NamedTuple):
    score: float
    tokens: tuple[int, ...]


@dataclass
class Beams:
    """The search for one dialogue. It never writes a token sequence that is in `banned`."""

    settings: SearchSettings
    banned: Sequence[tuple[int, ...]] = ()
    min_length: int = 0
    finished: list[Hypothesis] = field(default_factory=list)  # Best first.

    def __post_init__(self) -> None:
        self.live = [Hypothesis(0.0, self.settings.prompt)]
        self.parents = [0]
        self.done = False

    def forbidden_after(self, tokens: tuple[int, ...]) -> list[int]:
        bans = (*self.settings.bad_words_ids, *self.banned)
        forbidden = [ban[-1] for ban in bans if len(ban) == 1 or tokens[1 - len(ban) :] == ban[:-1]]
        if len(tokens) < max(self.min_length, self.settings.min_length):
            forbidden.append(self.settings.eos_token_id)
        if (context := self.settings.no_repeat_ngram_size - 1) >= 0 and len(tokens) > context:
            tail = tokens[len(tokens) - context :]
            forbidden += [tokens[i] for i in range(context, len(tokens)) if tokens[i - context : i] == tail]
        return forbidden

    def advance(self, scores: Sequence[float], parents: Sequence[int], tokens: Sequence[int]) -> None:
        """Take the best continuations, best first. There are twice as many as beams, since some may end."""
        settings, previous = self.settings, self.live
        written = len(previous[0].tokens)  # With the new token and without the decoder's start token.
        at_limit = written + 1 >= settings.max_length
        self.live, self.parents = [], []
        for rank, (score, parent, token) in enumerate(zip(scores, parents, tokens, strict=True)):
            extended = (*previous[parent].tokens, token)
            if token == settings.eos_token_id or at_limit:
                if rank < settings.num_beams:
                    self.finished.append(Hypothesis(score / written**settings.length_penalty, extended))
            elif len(self.live) < settings.num_beams:
                self.live.append(Hypothesis(score, extended))
                self.parents.append(parent)
        self.finished = sorted(self.finished, key=lambda each: -each.score)[: settings.num_beams]
        self.done = at_limit or (len(self.finished) == settings.num_beams and not self._may_improve(written))

    def _may_improve(self, written: int) -> bool:
        settings = self.settings
        if settings.early_stopping is True or settings.num_beams == 1:
            return False
        if settings.early_stopping == "never" and settings.length_penalty > 0:
            written = settings.max_length - 1
        return self.live[0].score / written**settings.length_penalty > self.finished[-1].score


def search(model: Any, sources: Sequence[Tensor], searches: Sequence[Beams]) -> None:
    """Run each search to its end. `sources` come from `encode`, and are best given longest first."""
    with torch.inference_mode(), fastest_kernels(model):
        settings, searches = searches[0].settings, list(searches)
        decoder = StepDecoder(model, sources)
        logits = decoder.start(settings.prompt)
        while True:
            stop_if_abandoned()
            for beams, *best in zip(searches, *_best_continuations(logits, searches), strict=True):
                beams.advance(*best)
            if not (rows := rows_to_keep([beams.done for beams in searches])):
                return
            if len(rows) < len(searches):
                decoder.keep(rows)
                searches = [searches[row] for row in rows]
            fed = [([each.tokens[-1] for each in beams.live], beams.parents) for beams in searches]
            logits = decoder.step(*torch.tensor(fed, device=logits.device).unbind(1))


def _best_continuations(logits: Tensor, searches: Sequence[Beams]) -> list[Any]:
    """Scores, parent beams and tokens of each search's best continuations."""
    settings, vocabulary = searches[0].settings, logits.shape[2]
    live = [(beams, each) for beams in searches for each in beams.live]
    scores = torch.log_softmax(logits, -1, out=logits).flatten(0, 1)  # [B * beams, V]
    if settings.forced_eos_token_id is not None and len(live[0][1].tokens) == settings.max_length - 1:
        scores.fill_(-torch.inf)[:, settings.forced_eos_token_id] = 0
    elif places := [row * vocabulary + t for row, (b, each) in enumerate(live) for t in b.forbidden_after(each.tokens)]:
        scores.view(-1).index_fill_(0, torch.tensor(places, device=scores.device), -torch.inf)
    values, tokens = _top(scores, 2 * settings.num_beams)
    values += torch.tensor([each.score for _, each in live], device=scores.device)[:, None]
    best, places_of_best = values.view(len(searches), -1).topk(2 * settings.num_beams)
    chosen = tokens.view(len(searches), -1).gather(1, places_of_best)
    return [best.tolist(), *torch.stack([places_of_best // values.shape[1], chosen]).tolist()]


def _top(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`topk` of each row. On a CPU it is several times quicker to look only in the blocks with the highest peaks."""
    whole = scores.shape[1] // _BLOCK * _BLOCK
    if whole <= count * _BLOCK or scores.device.type != "cpu":
        return scores.topk(count)
    blocks = scores[:, :whole].unflatten(1, (-1, _BLOCK)).amax(2).topk(count).indices
    in_blocks = (blocks[:, :, None] * _BLOCK + torch.arange(_BLOCK)).flatten(1)
    candidates = torch.cat([in_blocks, torch.arange(whole, scores.shape[1]).expand(len(scores), -1)], dim=1)
    values, places = scores.gather(1, candidates).topk(count)
    return values, candidates.gather(1, places)

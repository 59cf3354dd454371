"""Speaker-aware supervised contrastive learning (SCL), after Geng et al. 2022."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, one_hot, softplus

from .configuration_finds import FinDSConfig

_WIDTH = 128


class SpeakerContrast(nn.Module):
    """A logistic loss on the similarity of encoder states: high for one speaker's, low for two speakers'.

    Every pair counts and none is sampled, so a dialogue's loss does not depend on its batch or on a random state.
    """

    def __init__(self, config: FinDSConfig) -> None:
        super().__init__()
        self.levels, self.temperature = config.scl_levels, config.scl_temperature
        self.projection = nn.Linear(config.d_model, _WIDTH, bias=False)

    def forward(self, states: Tensor, turn_ids: Tensor, speaker_ids: Tensor, name_mask: Tensor) -> Tensor:
        """[B]: each dialogue's loss, averaged over the levels. Names would give the speaker away and are left out."""
        states = self.projection(states).float()
        with torch.autocast(states.device.type, enabled=False):
            spoken = (turn_ids >= 0) & (name_mask == 0)  # [B, L]
            in_turn = (one_hot(turn_ids.clamp(min=0)) * spoken[..., None]).mT.float()  # [B, T, L]
            by_speaker = (one_hot(speaker_ids.clamp(min=0)) * spoken[..., None]).float()  # [B, L, P]
            turn_speaker = (in_turn @ by_speaker > 0).float()  # [B, T, P]; all zero for a turn with no words
            turns = in_turn @ states / in_turn.sum(-1, keepdim=True).clamp(min=1)  # [B, T, D]
            levels = {
                "token": lambda: self._pairwise(states, by_speaker, turn_ids[:, :, None] != turn_ids[:, None, :]),
                "turn": lambda: self._pairwise(turns, turn_speaker, torch.eye(turns.shape[1]).to(turns) == 0),
                "global": lambda: self._against_speakers(turns, turn_speaker),
            }
            return torch.stack([levels[level]() for level in self.levels]).mean(0)

    def _pairwise(self, vectors: Tensor, speaker: Tensor, other_turn: Tensor) -> Tensor:
        unit, present = normalize(vectors, dim=-1), speaker.any(-1)
        pairs = present[:, :, None] & present[:, None, :] & other_turn
        same = speaker @ speaker.mT > 0
        return self._logistic(unit @ unit.mT, pairs & same, pairs & ~same)

    def _against_speakers(self, turns: Tensor, turn_speaker: Tensor) -> Tensor:
        """Each turn against each speaker's mean turn, with the turn itself held out of its speaker's mean."""
        totals = (turn_speaker.mT @ turns)[:, None] - turn_speaker[..., None] * turns[:, :, None]  # [B, T, P, D]
        pairs = (turn_speaker.sum(1, keepdim=True) - turn_speaker > 0) & turn_speaker.any(-1, keepdim=True)
        similarity = (normalize(totals * pairs[..., None], dim=-1) * normalize(turns, dim=-1)[:, :, None]).sum(-1)
        return self._logistic(similarity, pairs & (turn_speaker > 0), pairs & (turn_speaker == 0))

    def _logistic(self, similarity: Tensor, same: Tensor, different: Tensor) -> Tensor:
        """Same-speaker and different-speaker pairs weigh equally, however many there are of each."""
        logits = similarity / self.temperature
        terms = [
            (softplus(sign * logits) * pairs).sum((1, 2)) / pairs.sum((1, 2)).clamp(min=1)
            for sign, pairs in ((-1, same), (1, different))
        ]
        return (terms[0] + terms[1]) / 2

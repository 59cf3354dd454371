"""The generation settings that the fast decoder covers."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

# Settings that change nothing at these values. The stock Trainer writes most of them into a model's configuration.
_NEUTRAL = {
    **dict.fromkeys(("do_sample", "output_scores", "output_logits", "return_dict_in_generate"), False),
    **dict.fromkeys(("output_attentions", "output_hidden_states", "remove_invalid_values", "synced_gpus"), False),
    **dict.fromkeys(("temperature", "top_p", "typical_p", "repetition_penalty", "encoder_repetition_penalty"), 1),
    **dict.fromkeys(("encoder_no_repeat_ngram_size", "epsilon_cutoff", "eta_cutoff", "diversity_penalty"), 0),
    "num_beam_groups": 1,
    "top_k": 50,
    "use_cache": True,
}
# These matter only beside a setting that is not covered, such as an assistant model.
_IRRELEVANT = {
    *("transformers_version", "_from_model_config", "bos_token_id", "assistant_confidence_threshold"),
    *("num_assistant_tokens", "num_assistant_tokens_schedule", "assistant_lookbehind", "target_lookbehind"),
}


@dataclass(frozen=True)
class SearchSettings:
    """As in `GenerationConfig`. Lengths count the decoder's start token."""

    decoder_start_token_id: int
    eos_token_id: int
    pad_token_id: int
    max_length: int
    min_length: int = 0
    num_beams: int = 1
    num_return_sequences: int = 1
    length_penalty: float = 1.0
    early_stopping: bool | str = False
    no_repeat_ngram_size: int = 0
    forced_bos_token_id: int | None = None
    forced_eos_token_id: int | None = None
    bad_words_ids: tuple[tuple[int, ...], ...] = ()

    @property
    def prompt(self) -> tuple[int, ...]:
        forced = () if self.forced_bos_token_id is None else (self.forced_bos_token_id,)
        return (self.decoder_start_token_id, *forced)

    @classmethod
    def covering(cls, model: Any, overrides: Mapping[str, Any]) -> "SearchSettings | None":
        """The model's settings with `generate`'s keyword `overrides`, or None if only stock `generate` will do."""
        given = dict(overrides)
        passed = given.pop("generation_config", None)
        given = model.generation_config.to_diff_dict() | (passed.to_diff_dict() if passed else {}) | given
        given = {k: v for k, v in given.items() if v is not None and k not in _IRRELEVANT and not _is_neutral(k, v)}
        for bound in ("max", "min"):
            if f"{bound}_new_tokens" in given:
                given[f"{bound}_length"] = given.pop(f"{bound}_new_tokens") + 1
        bans = given.pop("bad_words_ids", ())
        names = [field.name for field in fields(cls)]
        if not set(names[:4]) <= given.keys() <= set(names):
            return None
        if not all(_is_count(value) for key, value in given.items() if key not in ("length_penalty", "early_stopping")):
            return None
        if not isinstance(bans, list | tuple) or not all(_is_plain_ban(ban, given, model) for ban in bans):
            return None
        settings = cls(**given, bad_words_ids=tuple(map(tuple, bans)))
        fits = len(settings.prompt) < settings.max_length <= model.config.max_position_embeddings
        sane = 0 < settings.num_return_sequences <= settings.num_beams <= model.config.vocab_size // 4
        return settings if fits and sane and settings.early_stopping in (True, False, "never") else None


def _is_neutral(name: str, value: Any) -> bool:
    return name in _NEUTRAL and value == _NEUTRAL[name]


def _is_plain_ban(ban: Any, settings: Mapping[str, Any], model: Any) -> bool:
    """Stock `generate` has rules of its own for a ban that opens with the start or end token."""
    are_tokens = isinstance(ban, list) and ban and all(_is_count(t) and t < model.config.vocab_size for t in ban)
    return bool(are_tokens) and ban[0] not in (settings["decoder_start_token_id"], settings["eos_token_id"])


def _is_count(value: Any) -> bool:
    return isinstance(value, int) and value >= 0

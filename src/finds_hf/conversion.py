"""Any BART checkpoint as a FinDS model and tokenizer."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch
from transformers import BartConfig, GenerationConfig
from transformers.utils import logging

from finds_hf.auto import FinDSConfig, FinDSForConditionalGeneration, FinDSTokenizer
from finds_hf.hub.loading import ModelName, damaged, locate, read_json, read_record, whole
from finds_hf.lexicons.embeddings import lexicon_from_embeddings
from finds_hf.modeling.configuration_finds import FORMAT_VERSION
from finds_hf.tokenization.topic_lexicon import LEXICON_FILE, TopicLexicon

FINDS_SETTINGS = sorted({f.name for f in fields(FinDSConfig)} - {f.name for f in fields(BartConfig)})
STRUCTURE_WEIGHTS = (".gates.", ".fusion_offset.")
SCL_WEIGHTS = ("scl_head.",)


def convert_bart(
    name: ModelName,
    *,
    lexicon: TopicLexicon | ModelName | None = None,
    revision: str | None = None,
    dtype: torch.dtype = torch.float32,
    attn_implementation: str | None = None,
    **settings: Any,
) -> tuple[FinDSForConditionalGeneration, FinDSTokenizer]:
    """Load a BART, or a FinDS, with `settings` of `FinDSConfig` changed.

    A BART gets generation settings that suit dialogues and, unless one is given, a lexicon made from its embeddings.
    A FinDS given another `fusion` or other `structures` starts its structure weights afresh.
    """
    folder = locate(name, revision)
    saved = read_json(folder / "config.json")
    if saved.get("model_type") not in ("bart", "finds"):
        raise ValueError(
            f"{name} is a {saved.get('model_type')} model. FinDS is built on BART: give a BART checkpoint."
        )
    check_format(saved)
    known = {field.name for field in fields(FinDSConfig)}
    if unknown := settings.keys() - known:
        raise ValueError(f"Unknown settings: {', '.join(sorted(unknown))}. FinDS adds {', '.join(FINDS_SETTINGS)}.")
    is_bart = saved["model_type"] == "bart"
    with whole(folder):
        config = FinDSConfig(**{key: saved[key] for key in saved.keys() & known} | settings)
    carry_data_terms(config, saved, read_record(folder))
    if lexicon is None and not is_bart:
        lexicon = folder / LEXICON_FILE
    tokenizer = load_tokenizer(folder, lexicon or TopicLexicon({}, []), config.max_position_embeddings)
    generation = dialogue_generation_config(config) if is_bart else load_generation_config(folder)
    model = _load_weights(folder, config, saved, dtype=dtype, attn_implementation=attn_implementation)
    model.name_or_path = model.config.name_or_path = str(name)
    model.generation_config = generation
    if lexicon is None:
        tokenizer.lexicon = lexicon_from_embeddings(model.get_input_embeddings().weight, tokenizer.get_vocab())
    return model, tokenizer


def check_format(saved: Mapping[str, Any]) -> None:
    """Refuse a newer format as such, before any of its other settings is taken for a mistake."""
    FinDSConfig(format_version=saved.get("format_version", FORMAT_VERSION))


def carry_data_terms(config: FinDSConfig, *holders: Mapping[str, Any]) -> None:
    """Keep the training data's terms in the configuration, where every kind of saving takes them along."""
    terms = {each["name"]: each for holder in (vars(config), *holders) for each in holder.get("data_terms", ())}
    if terms:
        config.data_terms = list(terms.values())


def same_structures(config: FinDSConfig, saved: Mapping[str, Any]) -> bool:
    """Whether structure weights that were learnt under `saved` mean the same under `config`."""
    return (config.fusion, config.structures) == (saved.get("fusion"), saved.get("structures"))


def _load_weights(
    folder: Path, config: FinDSConfig, saved: Mapping[str, Any], **options: Any
) -> FinDSForConditionalGeneration:
    with whole(folder), quietly():
        model, report = FinDSForConditionalGeneration.from_pretrained(
            folder, config=config, ignore_mismatched_sizes=True, output_loading_info=True, **options
        )
    afresh = () if same_structures(config, saved) else STRUCTURE_WEIGHTS
    may_be_new = afresh + (() if saved.get("scl_weight") else SCL_WEIGHTS)
    unread = [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
    if lost := sorted(key for key in unread if not any(part in key for part in may_be_new)):
        raise damaged(folder, f"{len(lost)} weights are missing or of another size, such as {lost[0]}")
    for key, weight in model.named_parameters():
        if any(part in key for part in afresh):
            torch.nn.init.zeros_(weight)
    return model


def load_tokenizer(folder: Path, lexicon: TopicLexicon | ModelName, window: int) -> FinDSTokenizer:
    if not any((folder / file).is_file() for file in ("tokenizer.json", "vocab.json")):
        raise ValueError(f"{folder} has no tokenizer. Save it beside the model with tokenizer.save_pretrained.")
    if not hasattr(lexicon, "links"):
        if not Path(lexicon).is_file():
            raise ValueError(f"There is no lexicon at {lexicon}. Copy it again, or make one with `finds lexicon`.")
        lexicon = TopicLexicon.load(lexicon)
    if (folder / LEXICON_FILE).is_file():
        read_json(folder / "tokenizer_config.json")  # Without it, the stand-in names would quietly be the defaults.
    with whole(folder), quietly():
        tokenizer = FinDSTokenizer.from_pretrained(folder, lexicon=TopicLexicon({}, []), model_max_length=window)
    tokenizer.lexicon = lexicon  # Set afterwards, as `from_pretrained` deep-copies its arguments.
    return tokenizer


def load_generation_config(folder: Path) -> GenerationConfig:
    """Transformers takes a missing or cut-off file to mean greedy summaries of 20 tokens."""
    return GenerationConfig(**read_json(folder / "generation_config.json"))


def dialogue_generation_config(config: FinDSConfig) -> GenerationConfig:
    """BART checkpoints carry either a news summary's lengths or none, which means 20 tokens."""
    return GenerationConfig(
        num_beams=4,
        max_length=min(128, config.max_position_embeddings),
        no_repeat_ngram_size=3,
        early_stopping=True,
        length_penalty=1.0,
        bad_words_ids=[[config.bos_token_id] * 2],  # A second <s> would take the first word's place.
        bos_token_id=config.bos_token_id,
        forced_bos_token_id=config.bos_token_id,
        eos_token_id=config.eos_token_id,
        forced_eos_token_id=config.eos_token_id,
        pad_token_id=config.pad_token_id,
        decoder_start_token_id=config.decoder_start_token_id,
    )


@contextmanager
def quietly() -> Iterator[None]:
    """Without Transformers' progress bars and its report of new weights, which are checked here instead."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()

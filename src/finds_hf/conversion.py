"""Any BART checkpoint as a FinDS model and tokenizer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch
from transformers import BartConfig, GenerationConfig
from transformers.utils import logging

from finds_hf.auto import FinDSConfig, FinDSForConditionalGeneration, FinDSTokenizer
from finds_hf.hub.loading import ModelName, locate, read_json, whole
from finds_hf.lexicons.embeddings import lexicon_from_embeddings
from finds_hf.tokenization.topic_lexicon import LEXICON_FILE, TopicLexicon

FINDS_SETTINGS = sorted({f.name for f in fields(FinDSConfig)} - {f.name for f in fields(BartConfig)})
_NEW_WEIGHTS = (".gates.", ".fusion_offset.", "scl_head.")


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
    """
    folder = locate(name, revision)
    saved = read_json(folder / "config.json")
    if saved.get("model_type") not in ("bart", "finds"):
        raise ValueError(
            f"{name} is a {saved.get('model_type')} model. FinDS is built on BART: give a BART checkpoint."
        )
    known = {field.name for field in fields(FinDSConfig)}
    if unknown := settings.keys() - known:
        raise ValueError(f"Unknown settings: {', '.join(sorted(unknown))}. FinDS adds {', '.join(FINDS_SETTINGS)}.")
    is_bart = saved["model_type"] == "bart"
    config = FinDSConfig(**{key: saved[key] for key in saved.keys() & known} | settings)
    with whole(folder), _quietly():
        model, report = FinDSForConditionalGeneration.from_pretrained(
            folder, config=config, dtype=dtype, attn_implementation=attn_implementation, output_loading_info=True
        )
    may_be_new = _NEW_WEIGHTS if is_bart or settings else ()
    if missing := sorted(key for key in report["missing_keys"] if not any(part in key for part in may_be_new)):
        raise ValueError(f"{name} lacks {len(missing)} weights, such as {missing[0]}. Copy or download it again.")
    model.name_or_path = model.config.name_or_path = str(name)
    if is_bart:
        model.generation_config = dialogue_generation_config(config)
    if lexicon is None and not is_bart:
        lexicon = folder / LEXICON_FILE
    tokenizer = load_tokenizer(folder, lexicon or TopicLexicon({}, []), config.max_position_embeddings)
    if lexicon is None:
        tokenizer.lexicon = lexicon_from_embeddings(model.get_input_embeddings().weight, tokenizer.get_vocab())
    return model, tokenizer


def load_tokenizer(folder: Path, lexicon: TopicLexicon | ModelName, window: int) -> FinDSTokenizer:
    if not any((folder / file).is_file() for file in ("tokenizer.json", "vocab.json")):
        raise ValueError(f"{folder} has no tokenizer. Save it beside the model with tokenizer.save_pretrained.")
    if not hasattr(lexicon, "links"):
        lexicon = TopicLexicon.load(lexicon)
    with whole(folder), _quietly():
        tokenizer = FinDSTokenizer.from_pretrained(folder, lexicon=TopicLexicon({}, []), model_max_length=window)
    tokenizer.lexicon = lexicon  # Set afterwards, as `from_pretrained` deep-copies its arguments.
    return tokenizer


def dialogue_generation_config(config: FinDSConfig) -> GenerationConfig:
    """BART checkpoints carry either a news summary's lengths or none, which means 20 tokens."""
    return GenerationConfig(
        num_beams=4,
        max_length=min(128, config.max_position_embeddings),
        no_repeat_ngram_size=3,
        early_stopping=True,
        length_penalty=1.0,
        bos_token_id=config.bos_token_id,
        forced_bos_token_id=config.bos_token_id,
        eos_token_id=config.eos_token_id,
        forced_eos_token_id=config.eos_token_id,
        pad_token_id=config.pad_token_id,
        decoder_start_token_id=config.decoder_start_token_id,
    )


@contextmanager
def _quietly() -> Iterator[None]:
    """Without the loading bar and the report of new weights, which are checked here instead."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()

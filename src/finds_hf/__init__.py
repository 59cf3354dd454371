"""Dialogue summarization with FinDS. Names load on first use, so importing the package never loads torch."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "DataCollatorForFinDS": "training.collator",
    "FinDSConfig": "auto",
    "FinDSForConditionalGeneration": "auto",
    "FinDSTokenizer": "auto",
    "FinDSTrainer": "training.trainer",
    "Summarizer": "summarizer",
    "Summary": "summary",
    "TopicLexicon": "tokenization.topic_lexicon",
    "Turn": "tokenization.turns",
    "convert_bart": "conversion",
    "read_transcript": "transcripts",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)

"""Sentences and content words, as far as plain rules can find them."""

import re
from collections.abc import Iterable, Iterator

from .word_lists import STOP_WORDS

_SENTENCE_END = re.compile(r"(?:(?<=[.!?])|(?<=[.!?][\"”)]))\s+")
_ABBREVIATION = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|Hon|St|Mt|vs|e\.g|i\.e|approx)\.$")
_UNLESS_CAPITAL = re.compile(r"(?:\.\.|\b(?:[ap]\.m|etc|[A-Z]|Inc|Ltd|No))\.$|[!?][\"”)]$")
_WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ies|es|(?<!s)s|e|y)$")


def sentences_of(text: str) -> list[str]:
    """Joined by spaces, they are `text` again. Chat sentences need not start with a capital."""
    groups: list[list[str]] = []
    for part in _SENTENCE_END.split(text):
        tail = groups[-1][-1][-12:] if groups else ""
        if _ABBREVIATION.search(tail) or (_UNLESS_CAPITAL.search(tail) and not part[:1].isupper()):
            groups[-1].append(part)
        elif part:
            groups.append([part])
    return [" ".join(group) for group in groups]


def parts_of(text: str, characters: int) -> Iterator[str]:
    """Sentences, the long ones cut between words, and a word that is too long cut anywhere."""
    for sentence in sentences_of(text):
        yield from re.findall(rf"\S.{{0,{characters - 1}}}(?!\S)|\S{{{characters}}}", sentence)


def clipped(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters].rsplit(' ', 1)[0]} […]"


def words_of(text: str) -> list[str]:
    """Lower-case runs of letters and digits: `I'll` is two."""
    return _WORD.findall(text.lower())


def name_words(speakers: Iterable[str]) -> set[str]:
    return set(words_of(" ".join(speakers)))


def stems_of(text: str, ignored: frozenset[str] | set[str] = frozenset()) -> list[str]:
    """The content words, cut so that `price`, `prices` and `pricing` are one."""
    kept = (word for word in words_of(text) if word not in STOP_WORDS and word not in ignored)
    return [_ENDING.sub("", word) for word in kept if len(word) > 2 or word.isdigit()]


def any_of(phrases: str) -> str:
    """A pattern for any of the comma-separated phrases, as whole words. Each phrase may itself be a pattern."""
    alternatives = "|".join(" ".join(phrases.split()).split(", "))
    return rf"\b(?:{alternatives})\b"

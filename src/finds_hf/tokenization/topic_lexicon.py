"""Words to concepts, and the topic links between turns that follow (the paper's section 3.2.2)."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

from .turns import Turn
from .word_lists import FIRST_NAMES

LEXICON_FILE = "topic_lexicon.json"
LEXICON_FORMAT = 1

# Links and handles are matched so that their parts are not taken for words.
_WORD = re.compile(r"https?://\S+|[@<]\w+|[^\W\d_]+")
_INNER_CAPITAL = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")


class TopicLexicon:
    """Each word's concepts, as indices into `concepts`. Words are lower-case surface forms: lookup needs no stemmer."""

    def __init__(self, words: Mapping[str, Sequence[int]], concepts: Sequence[str], source: str = "") -> None:
        self.words = dict(words)
        self.concepts = list(concepts)
        self.source = source

    @classmethod
    def from_words(cls, words: Mapping[str, Iterable[str]], source: str = "") -> "TopicLexicon":
        """A lexicon from `{"called": ["phone", ...], ...}`."""
        concepts = sorted({concept for each in words.values() for concept in each})
        index = {concept: number for number, concept in enumerate(concepts)}
        return cls({word: sorted(index[c] for c in words[word]) for word in sorted(words)}, concepts, source)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "TopicLexicon":
        try:
            saved = json.loads(Path(path).read_bytes())
            if saved["format_version"] <= LEXICON_FORMAT:
                words = {word: ids for forms, ids in saved["words"].items() for word in forms.split()}
                return cls(words, saved["concepts"], saved["source"])
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} is not a whole topic lexicon. Copy it again, or run `finds lexicon`.") from error
        raise ValueError(f"{path} has lexicon format {saved['format_version']}, which is newer. Upgrade finds-hf.")

    def save(self, path: str | PathLike[str]) -> None:
        forms: dict[tuple[int, ...], list[str]] = {}  # Inflections share one entry.
        for word, ids in self.words.items():
            forms.setdefault(tuple(ids), []).append(word)
        words = {" ".join(each): ids for ids, each in forms.items()}
        saved = {"format_version": LEXICON_FORMAT, "source": self.source, "concepts": self.concepts, "words": words}
        Path(path).write_text(json.dumps(saved, separators=(",", ":")), encoding="utf-8")

    def content_words(self, turns: Sequence[Turn]) -> list[list[str]]:
        """For each turn, its words that have concepts, less people's names."""
        speakers = set(_WORD.findall(" ".join({turn.speaker for turn in turns}).lower()))
        inner_capitals = set(_INNER_CAPITAL.findall("\n".join(turn.text for turn in turns)))
        return [
            [
                word
                for written in _WORD.findall(turn.text)
                if (word := written.lower()) in self.words
                and word not in speakers
                and (written == word or not (written in inner_capitals or word in FIRST_NAMES))
            ]
            for turn in turns
        ]

    def turn_concepts(self, turns: Sequence[Turn]) -> list[set[int]]:
        return [set().union(*map(self.words.__getitem__, words)) for words in self.content_words(turns)]

    def links(self, turns: Sequence[Turn]) -> list[list[int]]:
        """[T, T]: 1 where two turns share a concept. A turn is on its own topic."""
        concepts = self.turn_concepts(turns)
        links = [[0] * len(turns) for _ in turns]
        for i, own in enumerate(concepts):
            links[i][i] = 1
            for j in range(i if own else 0):
                if not own.isdisjoint(concepts[j]):
                    links[i][j] = links[j][i] = 1
        return links

"""What every reader is handed: a transcript's text, and the user's wishes for it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from finds_hf.tables import JSONError, is_json, is_json_lines, json_lines_rows, parse_json
from finds_hf.tokenization.turn_lines import label_lines
from finds_hf.tokenization.turns import Turn, clean

_HEAD_CHARACTERS = 1 << 16
_HEAD_LINES = 200
_LONGEST_TITLE = 80  # Words.
_CHATS_LISTED = 50


@dataclass
class Document:
    name: str
    chat: str | None  # None once it has been used.
    notify: Callable[[str], None]
    text: str = ""
    slack_users: list[Any] = field(default_factory=list)

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank, by which a format is recognised."""
        return [line for line in self.text.lstrip()[:_HEAD_CHARACTERS].split("\n") if line.strip()][:_HEAD_LINES]

    def names_speaker(self, lines: int) -> bool:
        """Whether a `Name: text` line is among the first `lines`: what follows may then be pasted in a chat."""
        return any(line.speaker for line in label_lines(self.head[:lines]))

    def lines(self, start: int = 0) -> Iterator[str]:
        """Lines without their ends, split a block at a time so as never to hold them all."""
        while start < len(self.text):
            end = self.text.find("\n", start + _HEAD_CHARACTERS)
            end = len(self.text) if end < 0 else end
            yield from self.text[start:end].split("\n")
            start = end + 1

    @cached_property
    def is_json_lines(self) -> bool:
        return is_json_lines(list(islice(filter(str.strip, self.lines()), 20)))

    @cached_property
    def json(self) -> Any:
        """The parsed content, with JSON Lines as a list; None if the text is neither."""
        if self.is_json_lines:
            return list(self.checked(json_lines_rows(self.lines())))
        try:
            return parse_json(self.text) if is_json(self.text) else None
        except JSONError as error:
            raise self.error(f"{error}. Correct it, or export it again.") from None

    def checked(self, rows: Iterator[dict[str, Any] | str]) -> Iterator[dict[str, Any]]:
        """A table's rows. A bad one is an error, since a summary without it could mislead."""
        for row in rows:
            if isinstance(row, str):
                raise self.error(f"{row}. Correct or remove that line.")
            yield row

    def error(self, message: str) -> ValueError:
        return ValueError(f"{self.name}: {message}")

    def choose_chat(self, names: Sequence[Any]) -> int:
        """Which of an export's chats to read. The user picks by name, by a part of just one name, or by number."""
        wanted, self.chat = self.chat, None
        if wanted is None and len(names) == 1:
            return 0
        if wanted is not None:
            folded = [_fold(name) for name in names]
            exact = [index for index, name in enumerate(folded) if name == _fold(wanted)]
            if len(exact) != 1 and wanted.isdecimal() and 0 < int(wanted) <= len(names):
                return int(wanted) - 1
            if len(matches := exact or [index for index, name in enumerate(folded) if _fold(wanted) in name]) == 1:
                return matches[0]
        listed = ", ".join(
            f"{number} {clean(str(name))[:80]!r}" for number, name in enumerate(names[:_CHATS_LISTED], 1)
        )
        more = f" and {len(names) - _CHATS_LISTED} more" if len(names) > _CHATS_LISTED else ""
        problem = f"it holds {len(names)} chats" if wanted is None else f"{wanted!r} does not pick one of its chats"
        raise self.error(f"{problem}: {listed}{more}. Choose with --chat NAME or --chat NUMBER.")

    def without_title(self, turns: list[Turn]) -> list[Turn]:
        """Leave out a short heading above the first speaker, and say so. Anything like a sentence stays."""
        if len(turns) > 1 and not turns[0].speaker and is_title(title := turns[0].text) and title[-1:] not in ".?!…":
            self.notify(f"{self.name}: took {title[:120]!r} for a title, not a turn.")
            del turns[0]
        return turns


def is_title(text: str) -> bool:
    return text.count(" ") < _LONGEST_TITLE and len(text) < 10 * _LONGEST_TITLE


def first_record(value: Any) -> dict[str, Any]:
    """The first object of a JSON list; empty for anything else."""
    return value[0] if isinstance(value, list) and value and isinstance(value[0], dict) else {}


def _fold(name: Any) -> str:
    return clean(str(name)).casefold().removeprefix("#")

"""What the model reads at once, and what it may write about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from .endings import whole_sentences
from .grounding import Grounds
from .pronouns import Pronouns
from .stand_ins import StandIns
from .turns import Turn

_SUBJECTS = re.compile(r"(?:^|(?<=[.!?] ))(?:[A-Z]\w+, )*[A-Z]\w+,? and [A-Z]\w+\b(?!['’]| [A-Z])")


@dataclass(frozen=True)
class Passage:
    """Turns that fit the model's window, with stand-in names. `turn_numbers` are their places in the transcript."""

    turns: Sequence[Turn]
    turn_numbers: Sequence[int]
    stand_ins: StandIns
    min_tokens: int = 0

    def unsupported_words(self, summary: str) -> list[str]:
        """The words of a summary, as the model wrote it, that the passage gives no ground for."""
        summary = _tidied(summary)
        return self._grounds.invented(summary) + self._pronouns.unclear_openers(summary) + _doubled_names(summary)

    def finish(self, summary: str) -> str:
        """A summary as the model wrote it, made ready to show."""
        return self.stand_ins.restore(self._pronouns.without_guesses(_tidied(summary)))

    @cached_property
    def _grounds(self) -> Grounds:
        return Grounds(self.turns)

    @cached_property
    def _pronouns(self) -> Pronouns:
        return Pronouns(self.turns, self.stand_ins.genderless)


def _tidied(summary: str) -> str:
    return _SUBJECTS.sub(_each_once, whole_sentences(summary.strip()))


def _each_once(subjects: re.Match[str]) -> str:
    """ "Kim, Leo and Kim" is "Kim and Leo". "Kim and Kim" has no such mending, as its verb is plural."""
    listed = re.findall(r"[A-Z]\w+", subjects[0])
    *others, last = dict.fromkeys(listed)
    return f"{', '.join(others)} and {last}" if 0 < len(others) < len(listed) - 1 else subjects[0]


def _doubled_names(summary: str) -> list[str]:
    """Lists of subjects that name one person twice, as in "Kim and Kim will meet"."""
    lists = ((subjects, re.findall(r"[A-Z]\w+", subjects)) for subjects in _SUBJECTS.findall(summary))
    return [subjects for subjects, names in lists if len(set(names)) < len(names)]

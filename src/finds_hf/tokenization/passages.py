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
        summary = whole_sentences(summary.strip())
        return Grounds(self.turns).invented(summary) + self._pronouns.unclear_openers(summary) + _doubled_names(summary)

    def finish(self, summary: str) -> str:
        """A summary as the model wrote it, made ready to show."""
        return self.stand_ins.restore(self._pronouns.without_guesses(whole_sentences(summary.strip())))

    @cached_property
    def _pronouns(self) -> Pronouns:
        return Pronouns(self.turns, self.stand_ins.genderless)


def _doubled_names(summary: str) -> list[str]:
    """Lists of subjects that name one person twice, as in "Kim and Kim will meet"."""
    lists = ((subjects, re.findall(r"[A-Z]\w+", subjects)) for subjects in _SUBJECTS.findall(summary))
    return [subjects for subjects, names in lists if len(set(names)) < len(names)]

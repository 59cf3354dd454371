"""Give a dialogue's speakers other names, which should change nothing else in its summary."""

import random
import re
from collections.abc import Sequence

from finds_hf.evaluation.exchange import any_name, name_forms
from finds_hf.tokenization.turns import Turn, speakers_of
from finds_hf.tokenization.word_lists import FIRST_NAMES, STAND_IN_NAMES, STOP_WORDS, WORD_NAMES


class Renaming:
    """A random new name for each speaker, which suggests no gender and is in neither the turns nor `other_texts`."""

    def __init__(self, turns: Sequence[Turn], other_texts: Sequence[str], rng: random.Random) -> None:
        speakers = speakers_of(turns)
        text = "\n".join([*speakers, *(turn.text for turn in turns), *other_texts]).lower()
        unused = [name for name in STAND_IN_NAMES if name.lower() not in text]
        rng.shuffle(unused)
        forms = name_forms(speakers)
        # Will keeps his name, because "Will you come?" must keep its verb.
        kept = {speaker for form, speaker in forms.items() if form.lower() in STOP_WORDS or form.isdigit()}
        self.names = dict(zip((speaker for speaker in speakers if speaker not in kept), unused, strict=False))
        self.speakers = [self.names.get(speaker, speaker) for speaker in speakers]
        exact = {form: self.names.get(speaker, form) for form, speaker in forms.items()}
        retyped = {  # Chats have "hi hannah" and "HANNAH!", but "the bill" is not Bill.
            variant: self.names[speaker]
            for form, speaker in forms.items()
            if speaker in self.names and _is_only_a_name(form, speaker)
            for variant in (form.lower(), form.upper())
        }
        self._mentions = retyped | exact
        self._pattern = re.compile(any_name(self._mentions))
        self.turns = [
            Turn(self.names.get(turn.speaker, turn.speaker), self.apply(turn.text), turn.time) for turn in turns
        ]

    def apply(self, text: str) -> str:
        return self._pattern.sub(lambda mention: self._mentions[mention[0]], text)


def _is_only_a_name(form: str, speaker: str) -> bool:
    """Whether `form` means the speaker in any case, as "Project" of "Project Manager" does not."""
    return len(form) > 2 and form.lower() not in WORD_NAMES and (form == speaker or form.lower() in FIRST_NAMES)

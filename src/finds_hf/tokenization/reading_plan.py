"""How one conversation is read: which passages the model summarizes, and how their notes become the result."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from .commitments import find_commitments
from .dialogues import Dialogue, as_turns
from .evidence import find_evidence
from .language import is_foreign
from .note_editing import edited
from .overview import MOST_WORDS, condensed
from .passages import Passage
from .sections import Piece, split_sections
from .small_talk import discusses_equipment, is_too_small, quoted, substance
from .stand_ins import StandIns
from .turns import Turn, speakers_of
from .wording import name_words, sentences_of, stems_of

LENGTHS = ("short", "medium", "long")
NOT_ENGLISH = "This part is not in English, so it was not summarized."

_FOREIGN = "This transcript is not in English, and the model reads only English. Translate it first."
# The overall summary's share of the notes' words, and its limit.
_OVERVIEW = {"short": (0.35, 50), "medium": (0.7, 120), "long": (1.0, MOST_WORDS)}
_LEAST_WORDS = 40
_MEETING_WORDS = 250
_LONG_SHARE, _LONG_TOKENS = 0.3, 80  # A long summary's least tokens: a share of the passage's, up to a limit.
_CHARACTERS_A_TOKEN = 16  # No text that is worth counting has more.


class Section(NamedTuple):
    """A run of turns, both ends included. Without a passage for the model, `note` is its note."""

    first_turn: int
    last_turn: int
    passage: Passage | None
    note: str = ""


class ReadingPlan:
    """`turns` is the whole transcript, and every turn number refers to it, whatever `last` leaves unread."""

    def __init__(self, tokenizer: Any, dialogue: Dialogue, last: int | None = None, length: str = "medium") -> None:
        if length not in LENGTHS:
            raise ValueError(f"There is no length {length!r}. Choose one of {', '.join(LENGTHS)}.")
        if last is not None and (isinstance(last, bool) or not hasattr(last, "__index__") or last < 1):
            raise ValueError(f"`last` is a number of turns, 1 or more, not {last!r}.")
        self.turns = as_turns(dialogue)
        self._tokenizer, self._length = tokenizer, length
        self._start = max(len(self.turns) - last, 0) if last else 0
        self._read = self.turns[self._start :]
        self._sources: dict[str, list[Passage]] = {}
        if not any(turn.text for turn in self._read):
            raise ValueError("The dialogue is empty. Give at least one `Name: text` line.")
        if is_foreign(self._read, tokenizer):
            raise ValueError(_FOREIGN)
        self._sections = self._plan_sections()
        self.passages = [section.passage for section in self._sections if section.passage]

    def result(self, notes: Sequence[str], write: Callable[[Sequence[Passage]], list[str]]) -> dict[str, Any]:
        """`notes` are the passages' summaries; `write` summarizes further passages."""
        summary, notes = self._of_many(notes) if len(self._sections) > 1 else self._of_one(notes)
        written = iter(notes)
        shown = [next(written) if section.passage else section.note for section in self._sections]
        self._sources = {}
        for section, note in zip(self._sections, shown, strict=True):
            if section.passage:
                for sentence in dict.fromkeys(sentences_of(note)):
                    self._sources.setdefault(sentence, []).append(section.passage)
        return {
            "summary": summary,
            "speakers": speakers_of(self._read),
            "sections": [
                {"first_turn": section.first_turn, "last_turn": section.last_turn, "summary": note}
                for section, note in zip(self._sections, shown, strict=True)
            ],
            **(find_commitments(self._read, self._start) if self._is_meeting() else find_commitments([])),
        }

    def evidence(self, result: dict[str, Any]) -> list[dict[str, Any]]:
        """The turns behind each sentence of this plan's `result`."""
        return find_evidence(self, result)

    def sources(self, sentence: str) -> list[Passage]:
        """After `result`: the passages that a sentence of the summary or of a note came from, however it was split."""
        if sentence in self._sources:
            return list(self._sources[sentence])
        found = (each for known, each in self._sources.items() if sentence in known or known in sentence)
        return list({id(passage): passage for passages in found for passage in passages}.values())

    def _is_meeting(self) -> bool:
        """Whether to list decisions and action items. A short chat's summary already holds them."""
        if not self.passages:
            return False
        if len(self._sections) > 1 or self._length == "long":
            return True
        return sum(turn.text.count(" ") + 1 for turn in self._read) >= _MEETING_WORDS

    def _plan_sections(self) -> list[Section]:
        first, last = self._start, len(self.turns) - 1
        if not is_too_small(self._read):
            if passage := self._passage(self._read, range(first, last + 1)):
                return [Section(first, last, passage)]
            sections = self._split()
            if any(section.passage for section in sections):
                return sections
            if any(section.note == NOT_ENGLISH for section in sections):
                raise ValueError(_FOREIGN)
        return [Section(first, last, None, quoted(self._read))]

    def _passage(self, turns: Sequence[Turn], numbers: Sequence[int]) -> Passage | None:
        """The turns as one passage, if they fit the window."""
        window = self._tokenizer.model_max_length
        if len(turns) > window or sum(len(turn.text) for turn in turns) > _CHARACTERS_A_TOKEN * window:
            return None
        seen, stand_ins = self._named
        seen = seen if turns is self._read else stand_ins.apply_to_turns(turns)
        tokens = 1 + sum(len(f" {turn.speaker}: {turn.text}\n".encode()) for turn in seen)  # At most, and quick.
        if tokens > window or self._length == "long":
            tokens = 1 + sum(self._tokenizer.count_tokens(seen))
        least = min(int(_LONG_SHARE * tokens), _LONG_TOKENS) if self._length == "long" else 0
        return Passage(seen, numbers, stand_ins, min_tokens=least) if tokens <= window else None

    @cached_property
    def _named(self) -> tuple[list[Turn], StandIns]:
        """Stand-ins are chosen over all that is read, so that a person is the same in every section."""
        return self._tokenizer.with_stand_ins(self._read)

    def _split(self) -> list[Section]:
        runs = split_sections(substance(enumerate(self._read, self._start)), self._tokenizer)
        sections = [section for run in runs for section in self._sections_of(run)]
        # Turns that held only fillers go to the section before them, so that the sections cover every turn.
        firsts = [self._start, *(section.first_turn for section in sections[1:]), len(self.turns)]
        return [
            section._replace(first_turn=first, last_turn=max(section.last_turn, following - 1))
            for section, first, following in zip(sections, firsts, firsts[1:], strict=False)
        ]

    def _sections_of(self, run: Sequence[Piece]) -> Iterator[Section]:
        """One section, unless stand-in names make it too long."""
        whole = {number: [piece.turn for piece in parts] for number, parts in groupby(run, lambda piece: piece.number)}
        turns = [parts[0]._replace(text=" ".join(part.text for part in parts)) for parts in whole.values()]
        span = run[0].number, run[-1].number
        if is_foreign(turns, self._tokenizer):
            yield Section(*span, None, NOT_ENGLISH)
        elif is_too_small(turns):
            yield Section(*span, None, quoted(turns))
        elif passage := self._passage(turns, list(whole)):
            yield Section(*span, passage)
        else:
            for half in _halves(run):
                yield from self._sections_of(half)

    def _of_one(self, notes: Sequence[str]) -> tuple[str, list[str]]:
        summary = notes[0] if notes else self._sections[0].note
        if notes and self._length == "short":
            said, names = (turn.text for turn in self._read), name_words(speakers_of(self._read))
            summary = condensed(notes, said, names, len(summary.split()) * 2 // 3)
        return summary, [summary]

    def _of_many(self, notes: Sequence[str]) -> tuple[str, list[str]]:
        """The overall summary and the notes. One that was all small talk gives way to the section's own words."""
        equipment, kept, shown = discusses_equipment(self._read), [], []
        for passage, note in zip(self.passages, notes, strict=True):
            turns = [self.turns[number] for number in passage.turn_numbers]
            kept.append(edited(note, speakers_of(turns), equipment))
            shown.append(kept[-1] or _typical_words(passage, turns))
        share, most = _OVERVIEW[self._length]
        words = min(max(int(share * sum(len(note.split()) for note in kept)), _LEAST_WORDS), most)
        return condensed(kept, kept, name_words(speakers_of(self._read)), words) or shown[0], shown


def _typical_words(passage: Passage, turns: Sequence[Turn]) -> str:
    said = [turn.text for turn in passage.turns]
    counts = Counter(stem for text in said for stem in set(stems_of(text)))
    place = max(range(len(said)), key=lambda n: sum(counts[stem] for stem in set(stems_of(said[n][:200]))))
    is_piece = len(said[place]) < len(turns[place].text) / 2
    return quoted([turns[place]._replace(text=passage.stand_ins.restore(said[place])) if is_piece else turns[place]])


def _halves(run: Sequence[Piece]) -> list[Sequence[Piece]]:
    if len(run) > 1:
        return [run[: len(run) // 2], run[len(run) // 2 :]]
    piece, text = run[0], run[0].turn.text
    if len(piece.turn.speaker) > len(text):
        raise ValueError(f"The speaker of turn {piece.number} has too long a name. Check where its colon is.")
    middle = text.rfind(" ", len(text) // 4, len(text) // 2) + 1 or len(text) // 2
    return [[piece._replace(turn=piece.turn._replace(text=half.strip()))] for half in (text[:middle], text[middle:])]

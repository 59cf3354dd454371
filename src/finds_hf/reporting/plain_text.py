"""A summary as text for a terminal."""

from collections.abc import Iterator, Sequence

from finds_hf.summary import Quote, Section, Summary
from finds_hf.tokenization.fillers import without_fillers
from finds_hf.tokenization.turns import Turn
from finds_hf.tokenization.wording import clipped, name_words, stems_of

_TURN_CHARACTERS = 300
_SELF_EXPLAINING = 3  # Content words. A quote with fewer, such as "I'll do it by Friday", needs what it answers.


def render_text(summary: Summary, turns: Sequence[Turn]) -> str:
    """The summary alone for a short chat. A meeting also gets its decisions, action items and section notes."""
    blocks = {
        "Decisions:": [line for quote in summary.decisions for line in _quote_lines(quote, turns)],
        "Action items:": [line for quote in summary.action_items for line in _quote_lines(quote, turns)],
        "Sections:": [_note(section, turns) for section in summary.sections if len(summary.sections) > 1],
        "Evidence:": [
            line
            for cited in summary.evidence
            for line in (f"- {cited.sentence}", *(_aside(number, turns) for number in cited.turns))
        ],
    }
    return "\n\n".join([summary.text, *("\n".join([title, *lines]) for title, lines in blocks.items() if lines)])


def _quote_lines(quote: Quote, turns: Sequence[Turn]) -> Iterator[str]:
    """The quote, then the answer that shows who took a request on, or else the turn that a bare promise answers."""
    yield f"- {_said(quote.turn, quote.speaker, without_fillers(quote.text))}"
    if quote.text.endswith("?"):
        if quote.turn + 1 < len(turns):
            yield _aside(quote.turn + 1, turns, "answer: ")
    elif quote.turn and len(stems_of(quote.text, name_words([quote.speaker]))) < _SELF_EXPLAINING:
        yield _aside(quote.turn - 1, turns, "after: ")


def _note(section: Section, turns: Sequence[Turn]) -> str:
    first, last, time = section.first_turn, section.last_turn, turns[section.first_turn].time
    span = f"{first}-{last}" if first < last else str(first)
    readable = time and not time.replace(".", "", 1).isdigit()  # Epoch seconds tell a reader nothing.
    return f"- [{span}{f', {time}' if readable else ''}] {section.summary}"


def _aside(number: int, turns: Sequence[Turn], lead: str = "") -> str:
    speaker, text, _ = turns[number]
    return f"    {lead}{_said(number, speaker, clipped(text, _TURN_CHARACTERS))}"


def _said(turn: int, speaker: str, text: str) -> str:
    return f"[{turn}] {speaker}: {text}" if speaker else f"[{turn}] {text}"

"""A summary beside its conversation, as one page that needs nothing else."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

from finds_hf.summary import Evidence, Summary
from finds_hf.tokenization.dialogues import Dialogue, as_turns
from finds_hf.tokenization.turns import clean, speakers_of

_COLOURS = 10  # As many as report.css defines.
_NAMED_SPEAKERS = 10
_BLOCK_TURNS = 50  # The browser lays out only the blocks that are in view.


class _Block(NamedTuple):
    """Turns that are laid out together. `opens` is the section that starts with them, if one does."""

    turns: range
    opens: int | None


def render_html(summary: Summary, dialogue: Dialogue, title: str = "Conversation") -> str:
    """The page for a dialogue and its summary. Sentences link to turns if it was made with `evidence=True`."""
    turns = as_turns(dialogue)
    if any(section.last_turn >= len(turns) for section in summary.sections):
        raise ValueError(f"The summary covers more than these {len(turns)} turns. Give the dialogue it was made from.")
    evidence = defaultdict(list)
    for cited in summary.evidence:
        evidence[cited.section].append(cited)
    sections = summary.sections if len(summary.sections) > 1 else []
    spoken = Counter(turn.speaker for turn in turns if turn.speaker)
    style, script, page = (
        files(__package__).joinpath("page", f"report.{kind}").read_text("utf-8") for kind in ("css", "js", "html")
    )
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)
    return environment.from_string(page).render(
        title=clean(title),
        style=style,
        script=script,
        policy=f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}",
        turns=turns,
        first_read=summary.sections[0].first_turn if summary.sections else 0,
        blocks=_blocks(len(turns), [section.first_turn for section in sections]),
        colours={speaker: number % _COLOURS for number, speaker in enumerate(speakers_of(turns))},
        main_speakers=spoken.most_common(_NAMED_SPEAKERS),
        overview=_pieces(summary.text, evidence[None]),
        quotes={"Decisions": summary.decisions, "Action items": summary.action_items},
        sections=[(section, _pieces(section.summary, evidence[n])) for n, section in enumerate(sections)],
    )


def _pieces(text: str, evidence: Sequence[Evidence]) -> Iterator[tuple[str, list[int]]]:
    """All of `text`, in stretches with the turns that each cites."""
    for cited in evidence:
        before, sentence, text = text.partition(cited.sentence)
        yield before, []
        yield sentence, cited.turns
    yield text, []


def _blocks(turns: int, section_starts: Sequence[int]) -> list[_Block]:
    opened = {start: number for number, start in enumerate(section_starts)}
    starts = sorted({*range(0, turns, _BLOCK_TURNS), *opened})
    return [
        _Block(range(start, end), opened.get(start)) for start, end in zip(starts, [*starts[1:], turns], strict=False)
    ]


def _digest(source: str) -> str:
    """How a content security policy names the one style sheet or script that may run."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"

"""A summary as text for a terminal."""

from collections.abc import Sequence

from finds_hf.summary import Summary
from finds_hf.tokenization.turns import Turn


def render_text(summary: Summary, turns: Sequence[Turn]) -> str:
    """The summary alone for a short chat. A long one also gets its decisions, action items and section notes."""
    blocks = [[summary.text]]
    for title, quotes in (("Decisions", summary.decisions), ("Action items", summary.action_items)):
        if quotes and len(summary.sections) > 1:
            blocks.append([f"{title}:", *(f"- {_said(q.turn, q.speaker, q.text)}" for q in quotes)])
    if len(summary.sections) > 1:
        notes = (f"- [{s.first_turn}-{s.last_turn}] {s.summary}".rstrip() for s in summary.sections)
        blocks.append(["Sections:", *notes])
    if summary.evidence:
        blocks.append(["Evidence:"])
        for cited in summary.evidence:
            blocks[-1] += [
                f"- {cited.sentence}",
                *(f"    {_said(n, turns[n].speaker, turns[n].text)}" for n in cited.turns),
            ]
    return "\n\n".join("\n".join(block) for block in blocks)


def _said(turn: int, speaker: str, text: str) -> str:
    return f"[{turn}] {speaker}: {text}" if speaker else f"[{turn}] {text}"

"""`Name: text` lines, and the logs that differ from them only in how a line opens."""

import re

from finds_hf.tokenization.turn_lines import join_lines, label_lines
from finds_hf.tokenization.turns import Turn
from finds_hf.transcripts.document import Document

_LOG_OPENINGS = (
    re.compile(r"^([\d :-]{5,20})\s+From\s+(\S.{0,80}?)(?:\s{1,2}[Tt]o\s[^:]{1,80})?\s?:"),  # Zoom's saved chat
    re.compile(r"^(\[?[\d :-]{5,20}\]?) <[@+ ]?([^\s<>]{1,40})>"),  # IRC
)


def read(document: Document) -> list[Turn]:
    lines = document.lines()
    if opening := next((opening for opening in _LOG_OPENINGS if any(map(opening.match, document.head[:2]))), None):
        lines = (opening.sub(r"\1 \2:", line) for line in lines)
    return document.without_title(join_lines(label_lines(lines)))

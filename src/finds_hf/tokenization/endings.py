"""A summary ends where a sentence does."""

import re

from .wording import any_of, sentences_of

CUT = "…"  # The writer puts it after a beam that the length limit stopped.

_DANGLING = re.compile(rf"(?:[,;:]|(?<!-){any_of('an?, the, and, but, or, because, although, whether, their')})$")
_ENDED = re.compile(r"[.!?][\"”’')]*$")
_UNFINISHED_ABBREVIATION = re.compile(r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|[ap]|e\.g|i\.e|vs)|\d)\.$")
# Only where what follows adds a fact: "if" or "unless" would take a condition away with it.
_NEW_CLAUSE = re.compile(r",? (?:because|and (?=(?:will|is|has|he|she|they)\b))|, (?:so|but|which)\b|;")
_SHORTEST_CLAUSE = 4


def whole_sentences(summary: str) -> str:
    """Without an unfinished last sentence. If that is all there is, its finished clauses, or it and an ellipsis."""
    if not summary.endswith(CUT) and not _DANGLING.search(summary[-12:]):
        return f"{summary}." if summary.rstrip("\"”’')%")[-1:].isalnum() else summary
    *finished, last = sentences_of(summary.removesuffix(CUT).rstrip()) or [""]
    if _ENDED.search(last) and not _UNFINISHED_ABBREVIATION.search(last):
        return " ".join([*finished, last])
    if finished:
        return " ".join(finished)
    clauses = [last[: match.start()] for match in _NEW_CLAUSE.finditer(last)]
    if clauses and len(clauses[-1].split()) >= _SHORTEST_CLAUSE:
        return f"{clauses[-1]}."
    return last and last.rstrip(",;:") + CUT

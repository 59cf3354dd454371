import re
from pathlib import Path

import pytest

from finds_hf.tokenization.commitments import find_commitments
from finds_hf.tokenization.turns import as_turns

# Model-written meetings, in which a mark ends each line that should be quoted.
MEETINGS = sorted((Path(__file__).parent / "meetings").glob("*.txt"))


def listed(chat, kind):
    return [quote["text"] for quote in find_commitments(as_turns(chat.replace(" | ", "\n")))[kind]]


@pytest.mark.parametrize("path", MEETINGS, ids=lambda path: path.stem)
@pytest.mark.parametrize(("kind", "mark"), [("decisions", "#decision"), ("action_items", "#task")])
def test_meetings(path, kind, mark):
    text = path.read_text(encoding="utf-8")
    turns = as_turns(re.sub(" #.*", "", text))
    quotes = find_commitments(turns)[kind]
    assert [quote["turn"] for quote in quotes] == [n for n, line in enumerate(text.splitlines()) if mark in line]
    for quote in quotes:
        assert quote["text"] in turns[quote["turn"]].text and quote["speaker"] == turns[quote["turn"]].speaker


@pytest.mark.parametrize(
    "chat",
    [
        "Ann: Let's go with the glass kettle. | Bob: No, it is over budget.",
        "Ann: Could we do it in writing? | Bob: We tried that and things got missed. | Ann: Okay, no, then.",
        "Ann: I propose we sell the minibus. | Bob: Makes sense, but the scouts need it.",
        "Ann: If the grant comes, we'll go with the glass roof.",
        "Ann: We haven't decided on the glass roof.",
        "Ann: We'll go with the glass roof. | Bob: It leaks. | Cy: Badly. | Ann: Oh. Scratch that.",
        "Ann: Okay, let's move on to the budget. | Bob: Sounds good.",
    ],
)
def test_what_was_not_decided(chat):
    assert listed(chat, "decisions") == []


@pytest.mark.parametrize(
    "chat",
    [
        "Ann: Can you send the report by Friday? | Bob: No, I'm away.",
        "Ann: I'll share my screen and I'll start with the budget.",
        "Ann: Maybe I'll write to them tomorrow.",
        "Ann: I'll send them a horse tomorrow. Just kidding.",
        "Ann: I'll order the cables today. | Bob: No need, they came.",
    ],
)
def test_what_is_no_task(chat):
    assert listed(chat, "action_items") == []


def test_a_new_deadline_replaces_the_old():
    chat = (
        "Ann: I'll send the sales report on Monday. | Bob: Good. | Cy: Good. | Ann: I'll send the sales report Friday."
    )
    assert listed(chat, "action_items") == ["I'll send the sales report Friday."]

import random
import re
from pathlib import Path

import pytest

from finds_hf.tokenization.commitments import find_commitments
from finds_hf.tokenization.dialogues import as_turns
from finds_hf.tokenization.turns import Turn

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


@pytest.mark.parametrize(
    ("chat", "decision"),
    [
        (
            "Ann: Next item, the date. | Bob: The ninth is free. | Ann: Okay, the launch slips to the ninth.",
            "Okay, the launch slips to the ninth.",
        ),
        (
            "Ann: Next item. | Bob: What if we open the shop on Sundays for 3 months? | Ann: Good idea. That's agreed.",
            "What if we open the shop on Sundays for 3 months?",
        ),
        (
            "Ann: Head office has new requirements. The kettle should only come in brushed steel. | Bob: Okay.",
            "The kettle should only come in brushed steel.",
        ),
    ],
)
def test_decisions_that_nobody_calls_one(chat, decision):
    assert listed(chat, "decisions") == [decision]


@pytest.mark.parametrize(
    "second_thoughts",
    [
        "Cy: Sorry, I just checked, and the jazz trio have split up. | Ann: Oh no.",
        "Cy: The jazz trio isn't free that night. | Ann: Ah.",
        "Cy: Forget the jazz trio, they doubled their fee.",
    ],
)
@pytest.mark.parametrize("replacement", [[], ["Then we'll hire a pianist for 400 pounds."]])
def test_an_overturned_decision_goes_with_its_task(second_thoughts, replacement):
    chat = (
        "Ann: Next item, music. Okay, let's go with the jazz trio. | Bob: I'll pay the deposit tomorrow. | "
        "Ann: Next item, food. So we'll use the village caterer. | Bob: Sounds good. | Cy: Yes. | Bob: Great. | "
    )
    chat = " | ".join([chat + second_thoughts, *(f"Ann: {text}" for text in replacement)])
    assert listed(chat, "decisions") == ["So we'll use the village caterer.", *replacement]
    assert listed(chat, "action_items") == []


@pytest.mark.parametrize(
    "task",
    ["I'll send the slides round.", "I'll sand the floor this weekend.", "Leave it with me, I'll chase the roofer."],
)
def test_promises(task):
    assert listed(f"Ann: Next item. | Bob: {task}", "action_items") == [task]


def test_loose_talk_needs_stronger_cues_but_keeps_its_closing_round():
    aside = "Bob: I'll draw the handle on the board."
    closing = "For the next meeting, Bob, you're on the handle design."
    rambling = "Ann: Well. | Bob: Yeah. | Cy: The lid rattles. | " * 150
    assert listed(f"Ann: Let's start. | {aside}", "action_items") != []
    assert listed(f"Ann: Let's start. | {aside} | {rambling}Ann: {closing}", "action_items") == [closing]


def test_quotes_are_verbatim_whatever_lies_between_sentences():
    shuffler = random.Random(0)
    sentences = ["We'll take it.", "Um.", "That's agreed.", "The blue van.", "I'll call them today.", "x" * 400, "No."]
    quotes = 0
    for _ in range(100):
        texts = [shuffler.choice([" ", "  ", "\n"]).join(shuffler.choices(sentences, k=4)) for _ in range(4)]
        found = find_commitments([Turn("AB"[number % 2], text) for number, text in enumerate(texts)], first_turn=7)
        for quote in found["decisions"] + found["action_items"]:
            assert quote["text"] in texts[quote["turn"] - 7]
            quotes += 1
    assert quotes > 50


def test_no_turns():
    assert find_commitments([]) == {"decisions": [], "action_items": []}


def test_an_adverb_and_one_shared_word_do_not_reverse_a_decision():
    turns = as_turns((Path(__file__).parents[2] / "examples" / "meeting.txt").read_text(encoding="utf-8"))
    assert any("March 24" in quote["text"] for quote in find_commitments(turns)["decisions"])

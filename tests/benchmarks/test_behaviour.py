"""The behavioural check tells right summaries from wrong ones, and stays out of the training data."""

import json
import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
behaviour = runpy.run_path(str(ROOT / "benchmarks" / "behaviour.py"))
CHATS = [chat for split in behaviour["SPLITS"] for chat in behaviour["read_chats"](split)]


def spoken_words(dialogue: str) -> str:
    """A dialogue less its speakers, case and spacing, so that a renamed copy is still a copy."""
    return " ".join(re.sub(r"(?m)^[^:\n]+:", "", dialogue).lower().split())


@pytest.mark.parametrize("chat", CHATS, ids=lambda chat: chat["id"])
def test_patterns_accept_right_summaries_and_reject_wrong_ones(chat):
    assert [behaviour["is_right"](chat, summary) for summary in chat["right"]] == [True, True]
    assert [behaviour["is_right"](chat, summary) for summary in [*chat["wrong"], ""]] == [False, False, False]


def test_a_failure_lowers_its_kind_and_is_listed():
    first, second, last = CHATS[0], CHATS[1], CHATS[-1]
    scores = behaviour["score"]([first, second, last], [first["wrong"][0], second["right"][0], last["right"][0]])
    assert scores["right"] == pytest.approx(2 / 3)
    assert scores["by_kind"] == {first["kind"]: 0.5, last["kind"]: 1.0}
    assert [(failure["id"], failure["summary"]) for failure in scores["failures"]] == [(first["id"], first["wrong"][0])]


def test_no_chat_is_in_the_training_data():
    trained_on = {
        spoken_words(json.loads(line)["dialogue"])
        for path in (ROOT / "recipes" / "data").glob("*.jsonl")
        for line in path.read_bytes().splitlines()
    }
    assert trained_on
    assert [chat["id"] for chat in CHATS if spoken_words(chat["dialogue"]) in trained_on] == []

import pytest

from finds_hf import Turn
from finds_hf.tokenization.pauses import pause_strengths
from finds_hf.tokenization.sections import split_sections


def starts(tokenizer, turns):
    return [section[0].number for section in split_sections(enumerate(turns), tokenizer)]


def turns_in(tokenizer, text, tokens):
    return tokens // tokenizer.count_tokens([Turn("Kim", text)])[0]


def test_sections_are_balanced(tokenizer):
    sections = split_sections(enumerate([Turn("Kim", "I baked cookies.")] * 300), tokenizer)
    sizes = [sum(piece.tokens for piece in section) for section in sections]
    assert len(sizes) > 5 and max(sizes) < 1.3 * min(sizes)


@pytest.mark.parametrize("tokens", [120, 185])
def test_a_cut_falls_where_the_topic_changes(tokenizer, tokens):
    food, phones = "The restaurant is full.", "My phone is broken."
    first = [Turn("Kim", food)] * turns_in(tokenizer, food, tokens)
    second = [Turn("Kim", phones)] * turns_in(tokenizer, phones, 310 - tokens)
    assert starts(tokenizer, first + second) == [0, len(first)]


@pytest.mark.parametrize("share", [0.4, 0.6])
def test_a_cut_falls_at_a_pause(tokenizer, share):
    count = turns_in(tokenizer, "I baked cookies.", 310)
    pause = int(share * count)
    turns = [Turn("Kim", "I baked cookies.", f"{3 + (n >= pause)}/1/24, 10:{n:02}") for n in range(count)]
    assert starts(tokenizer, turns) == [0, pause]


@pytest.mark.parametrize(
    "times",
    [
        ["31/01/2024, 23:58", "31/01/2024, 23:59", "01/02/2024, 00:00", "01/02/2024, 09:00"],
        ["1/31/24, 11:59 AM", "1/31/24, 12:00 PM", "1/31/24, 12:01 PM", "1/31/24, 11:01 PM"],
        ["31.01.24, 10.00.00", "31.01.24, 10.00.30", "31.01.24, 10.01.00", "02.02.24, 10.01.30"],
        ["31/1/24 9:00 a. m.", "31/1/24 9:01 a. m.", "31/1/24 9:02 a. m.", "31/1/24 9:03 p. m."],
        ["2024-01-31T10:00:00+01:00", "2024-01-31T10:00:20+01:00", "2024-01-31T10:01:00+01:00", "2024-02-01T08:00:00Z"],
        ["Jan 31, 2024 10:00", "Jan 31, 2024 10:01", "Jan 31, 2024 10:02", "Feb 2, 2024 10:03"],
        ["1706695200.000200", "1706695230.000100", "1706695260.000300", "1706795260.000100"],
        ["1706695200000", "1706695230000", "1706695260000", "1706795260000"],
        ["59:50", "59:55", "1:00:00", "1:45:00"],
        ["00:00:01,000", "00:00:04,500", "00:00:08,000", "00:30:00,000"],
        ["0.0", "3.5", "7.25", "1900"],
    ],
)
def test_only_the_long_pause_stands_out(times):
    strengths = pause_strengths(times)
    assert not strengths[:3].any() and strengths[3] > 0.7


def test_times_that_say_nothing_are_no_pauses():
    assert not pause_strengths([None, "yesterday", "", "10:00", None, "nan", "9" * 400, "10:00"]).any()

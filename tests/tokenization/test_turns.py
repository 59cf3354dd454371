import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finds_hf.tokenization.dialogues import as_batch, as_turns
from finds_hf.tokenization.turn_lines import parse_turns
from finds_hf.tokenization.turns import Turn, clean, speakers_of

LABELS = [
    *("#Person1#", "+44 7700 900412", "+1 (202) 555-0147", "Okoro, Delphine (Guest)", "SPEAKER_00", "Speaker 2", "A"),
    *("Dr. Amara Voss", "Priyanka Solberg (she/her)", "Anselm's iPad", "juniper_x9", "@hal.b0rn", "Gwen 🚲", "李伟"),
    *("Ursula von der Leyen", "Pet shop", "eva", "ann@example.com", "Оля", "Hon. Mary Ng (Minister of Small Business)"),
]


@pytest.mark.parametrize("label", LABELS)
def test_a_label_comes_back_as_written(label):
    assert parse_turns(f"{label}: Hi: you\nBo: Hello") == [Turn(label, "Hi: you"), Turn("Bo", "Hello")]
    assert parse_turns(f"Bo: Hello\n{label}: Hi") == [Turn("Bo", "Hello"), Turn(label, "Hi")]


@pytest.mark.parametrize(
    "line",
    [
        *("https://example.com/a:b", "see https://example.com", "8:15 is the next one", "at 7:45, so be early"),
        *("One rule: no cooler", "and then she said: no", "Noted :) thanks", "PS: bring cash", "Shopping list: eggs"),
        *("Ingredients:", r"C:\Users\ann", ":", "<file:photo>", "following: two tents", "Really? Look: a bird"),
    ],
)
def test_a_colon_in_a_wrapped_line_is_no_speaker(line):
    opening = "We talked it over last night and settled on the"
    assert parse_turns(f"Ann: {opening}\n{line}\nBo: Fine") == [Turn("Ann", f"{opening} {line}"), Turn("Bo", "Fine")]


@pytest.mark.parametrize(
    ("line", "turn"),
    [
        ("Bo:hello", Turn("Bo", "hello")),
        ("Bo:5 pm?", Turn("Bo", "5 pm?")),
        ("Bo:<file_photo>", Turn("Bo", "<file_photo>")),
        ("Bo : hello", Turn("Bo", "hello")),
        ("Bo：hello", Turn("Bo", "hello")),
        ("**Bo:** hello", Turn("Bo", "hello")),
        ("- **Bo**: hello", Turn("Bo", "hello")),
        ("[SPEAKER_01]: hello", Turn("SPEAKER_01", "hello")),
        ("[SPEAKER_01] hello", Turn("SPEAKER_01", "hello")),
        ("[00:00:04] Bo: at 10:30", Turn("Bo", "at 10:30", "00:00:04")),
        ("10:02 AM - Bo: hello", Turn("Bo", "hello", "10:02 AM")),
        ("10:02 Amy: hello", Turn("Amy", "hello", "10:02")),
        ("00:01:02\tBo:\thello", Turn("Bo", "hello", "00:01:02")),
        ("2026-01-02T10:02:03Z Bo: hello", Turn("Bo", "hello", "2026-01-02T10:02:03Z")),
        ("Bo (01:02): hello", Turn("Bo", "hello", "01:02")),
        ("\x1b[32mBo\x1b[0m: hel\x07lo\x00", Turn("Bo", "hello")),
    ],
)
def test_ways_to_open_a_turn(line, turn):
    assert parse_turns(f"\ufeffAnn: Hi\r\n{line}\r\n") == [Turn("Ann", "Hi"), turn]


def test_a_label_that_keeps_speaking_is_a_speaker():
    assert speakers_of(parse_turns("Ann: Hi\nthe doctor: Sit\nAnn: Ok\nthe doctor: Good")) == ["Ann", "the doctor"]
    assert speakers_of(parse_turns("Q: Why?\nSubject: Because.\n" * 3)) == ["Q", "Subject"]


def test_names_on_their_own_lines_and_empty_turns():
    assert parse_turns("Ann:\nHi\nBo:\nHello") == [Turn("Ann", "Hi"), Turn("Bo", "Hello")]
    assert parse_turns("Ann: Hi\nBo: Yo\nAnn:") == [Turn("Ann", "Hi"), Turn("Bo", "Yo"), Turn("Ann", "")]
    assert parse_turns("No names\nhere") == [Turn("", "No names here")]
    assert parse_turns(" \n") == as_turns([]) == []


@pytest.mark.parametrize(
    "dialogue",
    [
        ["Ann: Hi  there", "Bo: 3"],
        [("Ann", "Hi\nthere"), ["Bo", 3]],
        [{"Speaker": "Ann", "Text": "Hi there"}, {"from": "Bo", "value": "3"}],
        [{"author": {"name": "Ann"}, "message": "Hi there"}, Turn("Bo", "3")],
        [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "name": "Ann", "content": [{"text": "Hi"}, {"image_url": "x"}, {"text": "there"}]},
            {"role": "assistant", "content": None, "tool_calls": []},
            {"role": "tool", "name": "search", "content": "[]"},
            {"role": "Bo", "content": "3"},
        ],
    ],
)
def test_every_form_of_a_dialogue(dialogue):
    assert as_turns(dialogue) == [Turn("Ann", "Hi there"), Turn("Bo", "3")]


@pytest.mark.parametrize(
    ("dialogue", "message"),
    [
        (None, "A dialogue is"),
        ({"speaker": "Ann", "text": "Hi"}, "A dialogue is"),
        (b"Ann: Hi", "A dialogue is"),
        ([("Ann", "Hi"), ("Bo",)], "Turn 1 is"),
        ([{"speaker": "Ann", "words": "Hi"}], "Turn 0 has no `text`.*'words'"),
        ([("Ann", {"a": 1})], "for its text"),
    ],
)
def test_malformed_dialogues(dialogue, message):
    with pytest.raises(ValueError, match=message):
        as_turns(dialogue)


def test_one_dialogue_or_several():
    for one in ("A: hi", [("A", "hi")], [{"role": "user", "content": "hi"}], [Turn("", "hi")]):
        assert as_batch(one) == ([one], False)
        assert as_batch([one, one]) == ([one, one], True)
    assert as_batch([["A: hi", "B: yo"]]) == ([["A: hi", "B: yo"]], True)


def test_clean_keeps_joined_emoji():
    assert clean("👩‍💻\u202e \x9b\ud83d ok\x1b]0;title\x07") == "👩‍💻 ok"


QUICK = settings(derandomize=True, max_examples=150, deadline=None)


@QUICK
@given(st.lists(st.tuples(st.sampled_from(LABELS), st.text("ab1 :/()[]😀", min_size=1).map(clean).filter(bool))))
def test_written_turns_are_read_back(pairs):
    assert parse_turns("\n".join(f"{name}: {text}" for name, text in pairs * 2)) == [Turn(*pair) for pair in pairs * 2]


@QUICK
@given(st.text("aA1 :\n[]()*：-\x1b", max_size=60))
def test_no_letter_is_lost(text):
    kept = "".join(f"{turn.time or ''}{turn.speaker}{turn.text}" for turn in parse_turns(text))
    assert sum(map(str.isalpha, kept)) == sum(sum(map(str.isalpha, clean(line))) for line in text.splitlines())

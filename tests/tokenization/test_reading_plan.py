import random
from itertools import pairwise

import pytest

from finds_hf import Summarizer, Turn
from finds_hf.tokenization.dialogues import as_turns
from finds_hf.tokenization.reading_plan import NOT_ENGLISH, ReadingPlan

GERMAN = "Jonas: Kommst du morgen zum Abendessen?\nLena: Nein, morgen kann ich leider nicht, ich bin krank."


@pytest.fixture
def long_chat(chats):
    return as_turns("\n".join(chats * 8))


def read(plan):
    return [turn for passage in plan.passages for turn in passage.turns]


def result_of(plan, *notes):
    return plan.result([notes[index % len(notes)] for index in range(len(plan.passages))], None)


def test_an_ordinary_chat_reaches_the_model_unchanged(tokenizer, chats):
    for chat in [*chats, "Kim: Um, hi. Can you hear me?\nLeo: Yeah\nKim: I I baked cookies on Friday for the team."]:
        plan = ReadingPlan(tokenizer, chat)
        (passage,) = plan.passages
        assert (list(passage.turns), passage.min_tokens) == (as_turns(chat), 0)
        assert result_of(plan, "Kim greets Leo.")["summary"] == "Kim greets Leo."


@pytest.mark.parametrize("seed", range(12))
def test_sections_fit_the_window_cover_every_turn_and_lose_no_word(tokenizer, seed):
    rng, serial = random.Random(seed), iter(range(10**6))
    speakers = ["Kim", "+44 7700 900412", "A", "", "李雷"]

    def text():
        size = rng.choice([1, 3, 8, 8, 20, 150])
        said = " ".join(f"the n{next(serial)}{rng.choice(['', '', '.', '?'])}" for _ in range(size))
        return rng.choice([said] * 8 + ["", "Um.", "Yeah.", f"the {'ab🎉' * 200}"])

    turns = [Turn(rng.choice(speakers), text()) for _ in range(40)]
    last = rng.choice([None, 30])
    plan = ReadingPlan(tokenizer, turns, last)
    sections = result_of(plan, "Kim baked cookies.")["sections"]
    assert all(len(tokenizer(passage.turns)["input_ids"]) <= 256 for passage in plan.passages)
    assert (sections[0]["first_turn"], sections[-1]["last_turn"]) == (40 - (last or 40), 39)
    for one, following in pairwise(sections):
        assert following["first_turn"] - one["last_turn"] in (0, 1)
    kept = " ".join([*(turn.text for turn in read(plan)), *(section["summary"] for section in sections)])
    wanted = {word.strip(".?") for turn in turns[-(last or 40) :] for word in turn.text.split() if word[0] == "n"}
    assert wanted <= {word.strip('.?"') for word in kept.split()}
    for passage in plan.passages:
        for number, turn in zip(passage.turn_numbers, passage.turns, strict=True):
            assert turn.text[:3] in turns[number].text


def test_one_huge_turn_is_split_between_sentences(tokenizer):
    text = " ".join(f"I will bring {number} cookies tomorrow." for number in range(200))
    plan = ReadingPlan(tokenizer, [("Amanda", text)])
    assert " ".join(turn.text for turn in read(plan)) == text
    assert len(plan.passages) > 3 and all(turn.text.endswith(".") for turn in read(plan))
    assert {(s["first_turn"], s["last_turn"]) for s in result_of(plan, "Cookies.")["sections"]} == {(0, 0)}


def test_last_keeps_the_transcripts_turn_numbers(tokenizer, long_chat):
    plan = ReadingPlan(tokenizer, long_chat, last=2, length="long")
    result = result_of(plan, "It moves.")
    assert plan.turns == long_chat and list(plan.passages[0].turn_numbers) == [94, 95]
    assert result["speakers"] == ["Nina", "Raj"]
    assert result["action_items"] == [{"speaker": "Raj", "turn": 95, "text": "I will tell the sales team today."}]
    assert len(read(ReadingPlan(tokenizer, long_chat[:4], last=99))) == 4


@pytest.mark.parametrize("options", [{"last": 0}, {"last": -1}, {"last": 2.5}, {"last": "3"}, {"length": "huge"}])
def test_bad_options_are_named(tokenizer, chats, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        ReadingPlan(tokenizer, chats[0], **options)


def test_the_overall_summary_grows_with_length_and_stays_under_150_words(tokenizer, long_chat):
    notes = [" ".join(f"Kim wants {n}{m} new cookies of sort{n}{m} for lunch." for m in range(5)) for n in range(9)]
    sizes = [
        len(result_of(ReadingPlan(tokenizer, long_chat, length=length), *notes)["summary"].split())
        for length in ("short", "medium", "long")
    ]
    assert 30 < sizes[0] < sizes[1] < sizes[2] < 150
    assert len(result_of(ReadingPlan(tokenizer, long_chat), "word " * 400)["summary"].split()) < 150


def test_length_applies_to_a_short_chat_too(tokenizer, chats):
    note = "Kim is well. Kim and Leo will have lunch on Saturday. Leo is glad."
    short = result_of(ReadingPlan(tokenizer, chats[1], length="short"), note)
    assert short["summary"] == short["sections"][0]["summary"] == "Kim and Leo will have lunch on Saturday."
    assert ReadingPlan(tokenizer, chats[1], length="long").passages[0].min_tokens > 5


def test_sentences_lead_back_to_their_passages(tokenizer, long_chat):
    plan = ReadingPlan(tokenizer, long_chat)
    notes = [f"Dr. Who baked batch {n}. It was batch {n}." for n in range(len(plan.passages))]
    result_of(plan, *notes)
    assert plan.sources("Dr. Who baked batch 1.") == plan.sources("Who baked batch 1.") == [plan.passages[1]]
    assert plan.sources("Nobody wrote this.") == []


def test_a_note_of_small_talk_gives_way_to_the_speakers_words(tokenizer, long_chat):
    result = result_of(ReadingPlan(tokenizer, long_chat), "Kim greets Leo. Leo is on mute.", "Amanda baked cookies.")
    assert result["summary"] == "Amanda baked cookies."
    assert result["sections"][0]["summary"] in {f'{turn.speaker}: "{turn.text}"' for turn in long_chat}


@pytest.mark.parametrize(
    ("chat", "expected"),
    [
        ("Sam: ok", 'Sam: "ok"'),
        ("Sam: The boiler is broken again and I called the landlord", None),
        ("Lea: 😂😂😂\nMax: 👍", 'Lea: "😂😂😂" Max: "👍"'),
        ("Tom: Hiii Anna!\nAnna: hahaha heyy, good morning\nTom: how are you?\nAnna: fine thanks, and you", None),
        ("Tom: gm\nAnna: hey hru\nTom: nm, just chillin, wbu\nAnna: same, ttyl", None),
    ],
)
def test_what_is_too_small_is_quoted(model, tokenizer, chat, expected):
    quote = expected or " ".join(f'{turn.speaker}: "{turn.text}"' for turn in as_turns(chat))
    assert Summarizer(model, tokenizer, exact=True).summarize(chat).text == quote
    assert ReadingPlan(tokenizer, chat).sources(quote) == []


def test_endless_greetings_are_counted(tokenizer):
    summary = ReadingPlan(tokenizer, "Tom: hi\nAnna: 👍\n" * 1000).result([], None)["summary"]
    assert summary.startswith('Tom: "hi" Anna: "👍"') and summary.endswith("(1,988 more turns not quoted.)")


def test_another_language_is_refused_and_a_foreign_stretch_is_marked(tokenizer, long_chat):
    with pytest.raises(ValueError, match="only English"):
        ReadingPlan(tokenizer, GERMAN)
    mixed = long_chat + as_turns(f"{GERMAN}\n" * 8)
    assert result_of(ReadingPlan(tokenizer, mixed), "Cookies.")["sections"][-1]["summary"] == NOT_ENGLISH


def test_a_long_chat_goes_through_the_model(model, tokenizer, long_chat):
    summary = Summarizer(model, tokenizer, exact=True).summarize(long_chat)
    assert summary.text and len(summary.sections) > 2 and all(section.summary for section in summary.sections)
    assert [quote.speaker for quote in summary.action_items] == ["Amanda", "Raj"]


def test_a_speaker_has_one_stand_in_in_every_section(tokenizer, long_chat):
    opening = [Turn("SPEAKER_00", "Hello, my name is Maya and I baked cookies.")]
    later = [turn._replace(speaker="SPEAKER_00") if turn.speaker == "Kim" else turn for turn in long_chat]
    passages = ReadingPlan(tokenizer, opening + later).passages
    assert len(passages) > 2
    assert {passage.stand_ins.names["SPEAKER_00"] for passage in passages} == {"Maya"}

"""Fillers, small talk, sentences, notes and language."""

import pytest

from finds_hf import Turn
from finds_hf.tokenization.dialogues import as_turns
from finds_hf.tokenization.fillers import without_fillers
from finds_hf.tokenization.language import is_foreign
from finds_hf.tokenization.note_editing import edited
from finds_hf.tokenization.overview import condensed
from finds_hf.tokenization.small_talk import substance
from finds_hf.tokenization.wording import sentences_of


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("Um , I I think {vocalsound} it 's th the T_V_ .", "I think it's the TV."),
        ("so, uh, we we should, you know, ship it [laughter]", "so we should ship it"),
        ("Mm-hmm.", "yeah."),
        ("Uh-uh.", "no."),
        ("Hmm. {gap}", ""),
    ],
)
def test_fillers_go(spoken, written):
    assert without_fillers(spoken) == written


@pytest.mark.parametrize(
    "text",
    [
        "She is in the ER with a 5 mm cut.",
        "The code is 4 4 7, or four four seven.",
        "Do you know, by any chance, if they like it?",
        "Write to um@example.com or see example.com/uh/er today.",
        "I want size s or m, plan b.",
        "It costs 1,100.50... or so!!",
    ],
)
def test_meaning_stays(text):
    assert without_fillers(text) == text


def test_a_yeah_stays_only_as_an_answer():
    chat = """Ann: Morning, everyone. Can you hear me? The roof leaks.
    Bob: Yeah.
    Ann: Shall we fix it?
    Bob: Yeah.
    Cy: Okay.
    Cy: No.
    Ann: I can merge it today
    Bob: 👎
    Ann: Sorry I'm late, the supplier cancelled our order."""
    kept = dict(substance(enumerate(as_turns(chat))))
    assert list(kept) == [0, 2, 3, 5, 6, 7, 8] and kept[0].text == "The roof leaks."


def test_sentences():
    parts = ["Dr. Lee comes at 5 p.m. on Friday.", 'He said "no."', "it costs 3.50!", "Take plan B.", "Really?"]
    assert sentences_of(" ".join(parts)) == parts


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        ("Ann, Bob, +44 77, Ann and Cy discuss the roof.", "The group discuss the roof."),
        ("Ann, Bob and Ann want a new roof.", "Ann and Bob want a new roof."),
        ("Ann, Bob and Cy will pay.", None),
        ("Ann, Bob, " * 30 + "Cy.", None),
        ("Paris, Rome and Oslo are too far.", None),
        ("Ann greets Bob. Bob's microphone is not working. The roof leaks.", "The roof leaks."),
        ("Ann thanks Bob and will pay on Friday.", None),
        ("The remote has a microphone.", None),
    ],
)
def test_notes_lose_roll_calls_and_small_talk(note, shown):
    assert edited(note, ["Ann", "Bob", "Cy", "+44 77"], equipment_is_topic=False) == (shown or note)


def test_microphones_stay_when_they_are_the_subject():
    assert edited("Ann tested the microphones.", ["Ann"], equipment_is_topic=True) == "Ann tested the microphones."


def test_the_overview_takes_the_recurring_subject_and_leaves_no_pronoun_adrift():
    notes = ["Ann and Bob like it.", "The roof leaks. It needs new tiles.", "Bob bought tiles for the roof."]
    assert condensed(notes, notes, {"ann", "bob"}, 13) == " ".join(notes[1:])
    assert condensed(notes, notes, {"ann", "bob"}, 6) == notes[2]


def test_the_overview_never_parts_a_plan_from_its_reversal():
    notes = ["Ann booked the roofer. However, nobody came.", "Bob paid."]
    assert condensed(notes, [*notes, "roofer"], set(), 5) == "Bob paid."


@pytest.mark.parametrize(
    "text",
    [
        "Tu viens demain soir ? Oui, mais je suis en retard.",
        "¿Vienes mañana a cenar? No puedo, estoy enferma.",
        "Você vem amanhã? Não posso, estou doente.",
        "Vieni domani a cena? Non posso, grazie, sono malata.",
        "Kom je morgen eten? Nee, ik ben ziek.",
        "Czy będziesz jutro? Nie mogę, jestem chora.",
        "Yarın geliyor musun? Hayır, çok hastayım.",
        "kal aa rahe ho kya? nahi yaar",
        "Ты придёшь завтра на meeting?",
        "明天来吃晚饭吗？不行，我生病了。",
        "هل ستأتي غدا؟",
        "Wyt ti'n dod i swper yfory gyda dy chwaer? Nac ydw, mae'n ddrwg gen i, rydw i'n sâl iawn heddiw yma.",
    ],
)
def test_other_languages(tokenizer, text):
    assert is_foreign([Turn("Ann", text)], tokenizer)


@pytest.mark.parametrize(
    "text",
    [
        "Hola! Gracias for the tickets, see you in Los Angeles",
        "How do you say it? Спасибо большое, that is what she told me",
        "¯\\_(ツ)_/¯ ಠ_ಠ",
        "milk eggs bread butter",
        "u coming 2nite? ya l8r",
        "https://example.de/ich-du-nicht-und-das",
    ],
)
def test_english_with_oddities(tokenizer, text):
    assert not is_foreign([Turn("Дмитрий Иванович", text)], tokenizer)


def test_a_bare_agreement_never_follows_another_proposal():
    notes = ["Ann proposed a new roof.", "Bob said that the garden could at some point be paved over. The team agreed."]
    assert condensed(notes, ["a new roof", "the team agreed"], set(), 9) == notes[0]


def test_a_stray_full_stop_is_no_sentence():
    assert edited("Ann will call. . Bob will pay.", ["Ann", "Bob"], False) == "Ann will call. Bob will pay."


def test_one_full_note_does_not_crowd_out_another_subject():
    notes = ["Roof tiles cracked overnight. Gutters, drains, pipes leak.", "Parking costs are rising."]
    assert condensed(notes, notes, set(), 8).endswith(notes[1])

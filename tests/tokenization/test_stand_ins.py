import random
import re

import pytest

from finds_hf.tokenization.speaker_labels import Name, is_plain, name_in
from finds_hf.tokenization.stand_ins import use_stand_ins
from finds_hf.tokenization.turns import Turn, speakers_of
from finds_hf.tokenization.word_lists import STAND_IN_NAMES

LABELS = [
    *(
        "+44 7700 900123",
        "+44 7700 900124",
        "+1 (555) 010-0199",
        "SPEAKER_01",
        "SPEAKER_010",
        "Speaker 1",
        "Speaker 12",
    ),
    *("#Person1#", "dev_ops42", "@night.owl", "Okoro, Delphine (Guest)", "Иван Петров", "王伟", "محمد علي", "प्रिया"),
    *("José García", "Łukasz", "İpek", "maya", "user", "Mum ❤️", "🦊", ".", "7", "Sam (2)", "sam.lee@example.com"),
    *("O'Brien", "Mary-Jane", r"a\1.*[b", "Chen, May", "will", "TOM"),
]


def seen(*turns):
    shown, stand_ins = use_stand_ins([Turn(*turn) for turn in turns], STAND_IN_NAMES)
    return [turn.text for turn in shown], stand_ins


def marked(*turns):
    """The texts, with each mention of a speaker as that speaker's label in angle brackets."""
    texts, stand_ins = seen(*turns)
    for label, name in stand_ins.names.items():
        texts = [re.sub(rf"\b{name}\b", f"<{label}>", text) for text in texts]
    return texts


@pytest.mark.parametrize("label", LABELS)
def test_a_label_comes_back_exactly(label):
    _, stand_ins = seen((label, "I can come."), ("Nina", "Good."))
    name = stand_ins.names[label]
    assert is_plain(name)
    assert stand_ins.restore(f"{name} has {name}'s key, says Nina") == f"{label} has {label}'s key, says Nina"


@pytest.mark.parametrize("seed", range(60))
def test_speakers_stay_distinct_and_other_words_stay_put(seed):
    rng = random.Random(seed)
    labels = rng.sample([*LABELS, "Anna", "Anna Smith", "Anna Jones", "Sam", "Customer", "A", ""], rng.randint(1, 9))
    others = rng.sample(STAND_IN_NAMES, 40)
    turns = [
        Turn(rng.choice(labels), f"we saw {rng.choice(others)} in May at 7. It will do", "9:00") for _ in range(25)
    ]
    shown, stand_ins = use_stand_ins(turns, STAND_IN_NAMES)
    assert len(speakers_of(shown)) == len(speakers_of(turns))
    assert [turn._replace(speaker=stand_ins.restore(turn.speaker)) for turn in shown] == turns
    assert [stand_ins.restore(turn.text) for turn in turns] == [turn.text for turn in turns]


def test_plain_names_are_left_alone():
    texts, stand_ins = seen(
        ("Amanda", "Hi Tom"), ("Tom Lee", "Amanda, ask Will"), ("Dr. Shah", "ok"), ("Customer", "ok")
    )
    assert (texts[:2], stand_ins.names) == (["Hi Tom", "Amanda, ask Will"], {})


def test_a_crowd_has_a_stand_in_each():
    _, stand_ins = seen(*((f"+44 7700 90{number:04}", "ok") for number in range(1500)))
    assert len(set(stand_ins.names.values())) == 1500
    assert all(stand_ins.restore(name) == label for label, name in stand_ins.names.items())


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("Okoro, Delphine (Guest)", Name("Delphine", "Okoro")),
        ("Right Hon. Ann Lee (Minister)", Name("Ann", "Lee", "Hon")),
        ("Jan van Dijk | Acme", Name("Jan", "van Dijk")),
        ("Kirsty Williams AM", Name("Kirsty", "Williams")),
        ("maya.patel@example.com", Name("Maya", "Patel")),
        ("~ maya ✨", Name("Maya")),
        ("Mr. White", Name("", "White", "Mr")),
        *((label, Name()) for label in ("SPEAKER_00", "Speaker A", "PhD B", "Project Manager", "dev_ops42", "+1 555")),
    ],
)
def test_the_name_in_a_label(label, name):
    assert name_in(label) == name


@pytest.mark.parametrize(
    "mention",
    ["Delphine", "delphine", "Okoro", "Ms Okoro", "Dr. Okoro", "Delphine Okoro", "@dokoro", "@Delphine.Okoro"],
)
def test_one_person_stays_one(mention):
    texts, stand_ins = seen(("Okoro, Delphine (Guest)", "Done."), ("Raj", f"I gave it to {mention}, I think."))
    assert stand_ins.restore(texts[1]) == "I gave it to Okoro, Delphine (Guest), I think."


@pytest.mark.parametrize(
    ("label", "mention"),
    [("+44 7700 900123", "@447700900123"), ("user", "@user"), ("Иван Петров", "Иван"), ("José García", "Jose")],
)
def test_mentions_of_other_labels(label, mention):
    assert marked((label, "Done."), ("Raj", f"Ask {mention} now"))[1] == f"Ask <{label}> now"


def test_the_surname_of_a_plain_label_is_that_speaker():
    assert seen(("Raj Patel", "Done."), ("Kim", "Ask Mr Patel or @rpatel"))[0][1] == "Ask Raj Patel or Raj Patel"


@pytest.mark.parametrize(
    "text",
    [
        *("Delphine Martin will call. Delphine is from legal.", "My sister Delphine is here", "Peter Okoro called"),
        *("Mr Okoro called", "Ask Marie-Delphine", "Write to delphine@example.com"),
    ],
)
def test_a_namesake_is_not_the_speaker(text):
    texts, stand_ins = seen(("Okoro, Delphine (Guest)", "Done."), ("Raj", text))
    assert stand_ins.restore(texts[1]) == text


def test_whom_a_speaker_calls_by_their_own_name_is_someone_else():
    texts, stand_ins = seen(("Jones, Tom", "I asked Tom about it."), ("Raj", "Thanks, Tom."))
    assert [stand_ins.restore(text) for text in texts] == ["I asked Tom about it.", "Thanks, Jones, Tom."]


@pytest.mark.parametrize(
    ("label", "text", "expected"),
    [
        (
            "Chen, May",
            "May will send it in May. May I? By May 5. Thanks, May.",
            "# will send it in May. May I? By May 5. Thanks, #.",
        ),
        ("Ito, Will", "Will you ask Will? I will. Will said no.", "Will you ask #? I will. # said no."),
        ("Speaker A", "Ask the speaker a question, Speaker A", "Ask the speaker a question, #"),
        ("SPEAKER_01", "SPEAKER_012 and SPEAKER_01", "SPEAKER_012 and #"),
    ],
)
def test_words_that_look_like_a_speaker(label, text, expected):
    assert marked((label, "Done."), ("Raj", text))[1] == expected.replace("#", f"<{label}>")


def test_two_people_with_one_first_name():
    texts = marked(("Anna Smith", "Anna, can you go?"), ("Anna Jones", "Yes"), ("Bo", "Ask Ms Smith, or Anna"))
    assert texts == ["<Anna Jones>, can you go?", "Yes", "Ask <Anna Smith>, or Anna"]


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("Hi Maya, are you there?", "Yes", "Maya"),
        ("Hello Oyelaran!", "Hello", "Oyelaran"),
        ("Can you come, Maya?", "Yes", "Maya"),
        ("Who is this?", "Hi, this is Maya from the bank.", "Maya"),
        ("Who is this?", "My name is Maya Patel.", "Maya"),
        ("Who is this?", "I'm Polish.", None),
        ("Did you see Maya?", "Yes", None),
        ("Meet my sister, Maya.", "Hello", None),
        ("We have Ann, Tom, Maya.", "Good", None),
        ("Thanks! Looking forward to it.", "Good", None),
        ("Hi Honey!", "Hello", None),
        ("Hi Maya!", "Maya is away.", None),
    ],
)
def test_a_name_that_is_spoken(first, second, name):
    _, stand_ins = seen(("SPEAKER_00", first), ("SPEAKER_01", second))
    own = {label: each for label, each in stand_ins.names.items() if each not in stand_ins.genderless}
    assert own == ({"SPEAKER_01": name} if name else {})


def test_in_a_group_one_address_settles_nothing():
    turns = [("SPEAKER_00", "Maya, are you there?"), ("SPEAKER_01", "Hello"), ("SPEAKER_02", "Hello")]
    assert "Maya" not in seen(*turns)[1].names.values()
    assert seen(*turns[:2], ("SPEAKER_00", "Thanks, Maya."), turns[2])[1].names["SPEAKER_01"] == "Maya"


def test_a_name_that_another_speaker_has_is_not_given_away():
    assert seen(("SPEAKER_00", "Hi Maya!"), ("SPEAKER_01", "Hi"), ("Maya", "Hi"))[1].genderless.isdisjoint({"Maya"})


def test_restoring_keeps_the_grammar():
    _, stand_ins = seen(("Lee, James", "ok"), ("Kim K.", "ok"), ("SPEAKER_00", "My name is Maya."))
    assert stand_ins.restore("James' car is with Kim. Maya's name is Maya.") == (
        "Lee, James' car is with Kim K. SPEAKER_00's name is Maya."
    )
    assert seen(("James Lee (Guest)", "ok"))[1].restore("James' car") == "James Lee (Guest)'s car"

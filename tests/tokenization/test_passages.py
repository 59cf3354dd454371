import random
import re

import pytest

from finds_hf.tokenization.endings import whole_sentences
from finds_hf.tokenization.passages import Passage
from finds_hf.tokenization.stand_ins import use_stand_ins
from finds_hf.tokenization.turns import Turn
from finds_hf.tokenization.word_lists import words


def passage(text, first="S0", second="S1"):
    """Unless given names, the model knows the speakers as Alex and Robin."""
    turns, stand_ins = use_stand_ins([Turn(first, text), Turn(second, "ok")], ["Alex", "Robin"])
    return Passage(turns, range(2), stand_ins)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Alex lost his keys.", "S0 lost their keys."),
        ("Alex is late. He'll take a taxi.", "S0 is late. S0 will take a taxi."),
        ("Alex is late. Her train broke down.", "S0 is late. S0's train broke down."),
        ("Alex told Robin. She will meet Alex.", "S0 told S1. S1 will meet S0."),
        ("Alex can't come as she is ill and has a fever.", "S0 can't come as they are ill and have a fever."),
        ("Alex says he doesn't mind but wants tea.", "S0 says they don't mind but want tea."),
        ("Alex says he usually watches films and plays.", "S0 says they usually watch films and plays."),
        ("Alex says he has cats and dogs.", "S0 says they have cats and dogs."),
        ("Alex says she studies and Robin works.", "S0 says they study and S1 works."),
        ("Alex says he's been ill and she's tired.", "S0 says they have been ill and they are tired."),
        ("Alex asks Robin to call her and send her a map.", "S0 asks S1 to call them and send them a map."),
        ("Robin will let her know about her exam.", "S1 will let them know about their exam."),
        ("Robin will call her back.", "S1 will call them back."),
        ("Alex hurt her back.", "S0 hurt their back."),
        ("Alex says the bag is his.", "S0 says the bag is theirs."),
        ("Alex made it herself.", "S0 made it themselves."),
        ("Alex will buy a toy for her son.", "S0 will buy a toy for their son."),
        ("Alex saw the film Her.", "S0 saw the film Her."),
    ],
)
def test_no_gender_is_guessed(written, shown):
    assert passage("I am late").finish(written) == shown


@pytest.mark.parametrize(
    ("said", "written", "shown"),
    [
        (
            "Karen is ill, she is away",
            "Alex says Karen is ill and she is away.",
            "S0 says Karen is ill and she is away.",
        ),
        ("Zain has a party", "Zain invited Alex to his party.", "Zain invited S0 to his party."),
        ("My son is ill, he coughs", "Alex says her son is ill. He coughs.", "S0 says their son is ill. He coughs."),
        ("I saw him", "Alex saw him.", "S0 saw him."),
        ("Tom? I'll ask him", "Alex will ask Tom and give him her key.", "S0 will ask Tom and give him their key."),
    ],
)
def test_third_parties_keep_their_pronouns(said, written, shown):
    assert passage(said).finish(written) == shown


def test_only_speakers_without_a_name_lose_their_pronouns():
    mixed = passage("I am late", second="Okoro, Delphine (Guest)")
    assert (
        mixed.finish("Delphine has her key. Alex lost his.") == "Okoro, Delphine (Guest) has her key. S0 lost theirs."
    )
    assert passage("I am late", "Tom", "Ann").finish("Tom lost his key.") == "Tom lost his key."
    assert (
        passage("I am late", "Customer", "Agent").finish("The customer lost his key.") == "The customer lost their key."
    )


def test_the_model_must_say_who_an_unclear_pronoun_is():
    assert passage("I will come").unsupported_words("Alex called Robin. He will come.") == ["He"]
    assert passage("He proposed").unsupported_words("Alex is engaged. He proposed.") == ["He"]
    assert passage("I will come").unsupported_words("Alex called. He will come.") == []


@pytest.mark.parametrize("seed", range(40))
def test_no_pronoun_survives_where_only_labels_can_be_meant(seed):
    rng = random.Random(seed)
    parts = words("Alex Robin Alex's he she him her his hers himself he's she'll is has and to , that calls the key")
    sentences = (" ".join(rng.choices(parts, k=rng.randint(1, 12))) + "." for _ in range(3))
    shown = passage("I am late").finish(" ".join(each[0].upper() + each[1:] for each in sentences))
    assert not re.search(r"\b(?:he|she|him|her|his|hers|himself|Alex|Robin)\b", shown, re.IGNORECASE)


@pytest.mark.parametrize(
    ("said", "written"),
    [
        *(("two cakes", "2 cakes"), ("2 cakes", "two cakes"), ("twenty-five", "25"), ("25", "twenty-five")),
        *(("two hundred and five", "205"), ("5k", "$5,000"), ("1 200 euros", "1200 euros"), ("2,5 kg", "2.5 kg")),
        *(("1.5m", "1.5 million"), ("both", "two"), ("a dozen", "12"), ("the third", "3rd"), ("3rd March", "3.03")),
        *(("7pm", "7 pm"), ("7", "7:00"), ("19:00", "7 pm"), ("7.30", "7:30"), ("730", "7:30"), ("19:30", "7.30")),
        *(("half past seven", "7:30"), ("ten to 8", "7:50"), ("seven thirty", "7:30"), ("noon", "12")),
        *(("fri", "Friday"), ("half an hour", "30 minutes"), ("ok", "one of the two of them"), ("ok", "it on TV")),
        *(("ask tom", "Tom's car"), ("Ask Mike", "Michael"), ("Ask Daniel", "Dan"), ("Zoë", "Zoe")),
        *(("italy", "Italian food"), ("NY", "New York"), ("New York", "NY"), ("xmas", "Christmas"), ("Lee", "Lees")),
        *(("ok", "it. Tickets are cheap"), ("ok", "it. Unfortunately, no"), ("ok", "it. Dinner is ready")),
    ],
)  # fmt: skip
def test_another_way_of_writing_it_is_no_invention(said, written):
    assert passage(said).unsupported_words(f"Alex wants {written}.") == []


@pytest.mark.parametrize(
    ("said", "written", "invented"),
    [
        ("at 7", "Alex comes at 8.", "8"),
        ("at 5, in 30 minutes", "Alex comes at 5:30.", "5:30"),
        ("it is $500", "It costs $50.", "$50"),
        ("two cakes", "Alex has three cakes.", "three"),
        ("2.5 kg", "It is 5.2 kg.", "5.2"),
        ("tomorrow", "Alex comes on Monday.", "Monday"),
        ("my sister", "Alex's sister Kate comes.", "Kate"),
        ("ok", "Kate comes.", "Kate"),
        ("ask Marta", "Alex asks Martha.", "Martha"),
        ("ask Wojciech", "Wojceich will come.", "Wojceich"),
        ("the doctor", "Alex sees Dr. Evans.", "Evans"),
        ("ok", "Alex is in Łódź.", "Łódź"),
    ],
)
def test_inventions(said, written, invented):
    assert passage(said).unsupported_words(written) == [invented]


@pytest.mark.parametrize("seed", range(40))
def test_what_is_copied_is_never_invented(seed):
    rng = random.Random(seed)
    pieces = words("7 30 007 1,000 12345678901234567890123 ٣ ² two twenty hundred million half Zoë NY İz : . , - $ k")
    said = "".join(rng.choice(pieces) + rng.choice(["", " ", " "]) for _ in range(30))
    assert passage(said).unsupported_words(f"{said}.") == []


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Ann is late. Tom will…", "Ann is late."),
        ("Ann is late. Tom will call Dr.…", "Ann is late."),
        ("Ann is late. Tom comes at 7.…", "Ann is late."),
        ("Ann is late. Tom will wait.…", "Ann is late. Tom will wait."),
        ("Ann is late. Tom will bring the", "Ann is late."),
        ("Ann will be late because the…", "Ann will be late."),
        ("Ann will come along if the…", "Ann will come along if the…"),
        ("Ann is late. Tom will wait", "Ann is late. Tom will wait."),
        ('Ann saw "Up"', 'Ann saw "Up".'),
        ("Is Ann late?", "Is Ann late?"),
        ("", ""),
        ("…", ""),
    ],
)
def test_a_summary_ends_with_a_sentence(written, shown):
    assert whole_sentences(written) == shown


@pytest.mark.parametrize(
    ("written", "faults"),
    [
        ("Kim and Kim will meet.", ["Kim and Kim"]),
        ("It rains. Kim, Kim and Kim stay in.", ["Kim, Kim and Kim"]),
        ("Kim and Kim's dog stay in.", []),
        ("Leo will meet Kim and Kim will cook.", []),
    ],
)
def test_one_person_is_not_listed_as_two(written, faults):
    assert passage("hello", "Kim", "Leo").unsupported_words(written) == faults


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("It rains. Kim, Leo and Kim stay in.", "It rains. Kim and Leo stay in."),
        ("Ann, Kim, Leo, Kim, and Leo agree.", "Ann, Kim and Leo agree."),
        ("Ann, Kim, and Leo agree.", "Ann, Kim, and Leo agree."),
    ],
)
def test_a_longer_list_names_each_person_once(written, shown):
    chat = passage("hello Ann", "Kim", "Leo")
    assert (chat.unsupported_words(written), chat.finish(written)) == ([], shown)

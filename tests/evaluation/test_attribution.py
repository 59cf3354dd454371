"""Each measure is given a system whose right score is known: one that reads roles, and one that reads names."""

import random

from finds_hf.evaluation.attribution import exchange_scores, renaming_scores
from finds_hf.evaluation.examples import Example
from finds_hf.evaluation.renaming import Renaming
from finds_hf.tokenization.dialogues import as_turns
from finds_hf.tokenization.word_lists import STAND_IN_NAMES

EXAMPLES = [
    Example(["Ann asks Bob."], as_turns("Ann: Lunch, Bob?\nBob: Yes")),
    Example(["They eat.", "Zoe asks Cy."], as_turns("Zoe: Lunch?\nCy: Yes")),
    Example(["Ann and Bob eat."], as_turns("Ann: Lunch?\nBob: Yes")),
    Example(["Someone talks."], as_turns("nobody is named")),
]


def by_role(dialogues):
    return [f"{turns[0].speaker} asks {turns[-1].speaker}." for turns in dialogues]


def test_exchange_tells_reading_roles_from_liking_a_name():
    def reads_roles(dialogues, summaries):
        return [-float(right != summary) for right, summary in zip(by_role(dialogues), summaries, strict=True)]

    def preferred(log_likelihood):
        return exchange_scores(EXAMPLES, log_likelihood)["reference_preferred"].tolist()

    assert preferred(reads_roles) == [100, 100]
    assert preferred(lambda _, summaries: [-ord(summary[0]) for summary in summaries]) == [100, 0]
    assert preferred(lambda _, summaries: [-1.0] * len(summaries)) == [50, 50]
    assert exchange_scores(EXAMPLES[2:], reads_roles) == {}


def test_renaming_changes_nothing_for_a_system_that_reads_roles():
    scores = renaming_scores(EXAMPLES, by_role([example.turns for example in EXAMPLES]), by_role)
    assert len(scores) == 4
    assert all(values.tolist() == [0, 0, 0] for values in scores.values())


def test_renaming_tells_new_roles_from_new_words_and_forgives_gender():
    summaries = ["Bob asks Ann.", "Zoe invites Cy.", "Ann asks Bob. She eats."]
    scores = renaming_scores(
        EXAMPLES[:3], summaries, lambda dialogues: [*by_role(dialogues[:2]), by_role(dialogues)[2] + " He eats."]
    )
    assert {name: values.round().tolist() for name, values in scores.items()} == {
        "summaries_changed": [100, 100, 0],
        "participants_changed": [100, 0, 0],
        "wording_changed": [67, 33, 0],
        "rouge1_change": [0, 33, 0],
    }


def test_renaming_follows_mentions_but_spares_ordinary_words():
    turns = as_turns("Hannah Lee: Will you pay the bill, Bill?\nBill: no hannah, ask Annah\nWill: HANNAH! Hannah Lee!")
    renaming = Renaming(turns, [], random.Random(0))
    hannah, bill, will = renaming.speakers
    assert will == "Will"
    assert renaming.turns == as_turns(
        f"{hannah}: Will you pay the bill, {bill}?\n{bill}: no {hannah}, ask Annah\nWill: {hannah}! {hannah}!"
    )


def test_a_new_name_belongs_to_nobody_else():
    turns = as_turns(f"Ann: {' '.join(STAND_IN_NAMES[2:])}\nBob: Who?")
    assert Renaming(turns, [STAND_IN_NAMES[1]], random.Random(0)).speakers == [STAND_IN_NAMES[0], "Bob"]


def test_the_first_word_of_a_role_is_no_name():
    renaming = Renaming(as_turns("Project Manager: The project is late."), [], random.Random(0))
    assert renaming.turns == as_turns(f"{renaming.speakers[0]}: The project is late.")

import random

import pytest

from finds_hf.evaluation.exchange import exchange_participants, misattribute


@pytest.mark.parametrize(
    ("summary", "speakers", "exchanged"),
    [
        ("Ann owes Bob's sister.", ["Ann", "Bob"], "Bob owes Ann's sister."),
        ("Ann told Annie and Joann.", ["Ann", "Bob"], "Bob told Annie and Joann."),
        ("Ann and Bob meet. Bob pays.", ["Ann", "Bob"], "Ann and Bob meet. Ann pays."),
        ("Ann, Cy, and Bob meet.", ["Ann", "Bob", "Cy"], "Ann, Cy, and Bob meet."),
        ("Ann and Cy visit Bob.", ["Ann", "Bob", "Cy"], "Bob and Cy visit Ann."),
        ("Unlike Ann, Bob is late.", ["Ann", "Bob"], "Unlike Bob, Ann is late."),
        ("Ann Lee called, so Bob rang Ann.", ["Ann Lee", "Bob Ray"], "Bob Ray called, so Ann rang Bob."),
        ("Ann Lee met Ann.", ["Ann", "Bob", "Ann Lee"], "Ann Lee met Bob."),
        ("Mr. Lee met Mr. Ray.", ["Mr. Lee", "Bob"], "Bob met Mr. Ray."),
        ("#Person1# helps #Person2#.", ["#Person1#", "#Person2#"], "#Person2# helps #Person1#."),
        ("Speaker 1 helps Speaker 10.", ["Speaker 1", "Bob"], "Bob helps Speaker 10."),
        ("Will will say: Don't, Don.", ["Will", "Don"], "Don will say: Don't, Will."),
        (r"a\1 (x) pays Zoë.", [r"a\1 (x)", "Zoë"], r"Zoë pays a\1 (x)."),
    ],
)
def test_exchange(summary, speakers, exchanged):
    assert exchange_participants(summary, *speakers[:2], speakers) == exchanged


def test_exchanging_twice_gives_the_summary_back():
    rng, speakers = random.Random(0), ["Ann", "Bob Ray", "Cy", "#P1#"]
    for _ in range(300):
        summary = " ".join(rng.choices([*speakers, "Cy,", "Ann's", "and", "or", "pays", "Anna."], k=8))
        pair = rng.sample(speakers, 2)
        assert exchange_participants(exchange_participants(summary, *pair, speakers), *pair, speakers) == summary


@pytest.mark.parametrize(
    ("summary", "speakers", "wrong"),
    [
        ("Ann pays Bob.", ["Cy", "Ann", "Di", "Bob"], "Bob pays Ann."),
        ("Ann pays.", ["Ann", "Bob"], "Bob pays."),
        ("Ann and Bob meet.", ["Ann", "Bob"], None),
        ("They meet.", ["Ann", "Bob"], None),
        ("Ann pays.", ["Ann"], None),
        ("Ann pays.", [], None),
    ],
)
def test_misattribute_prefers_two_named_participants_and_needs_a_real_change(summary, speakers, wrong):
    assert {misattribute(summary, speakers, random.Random(seed)) for seed in range(10)} == {wrong}

from types import SimpleNamespace

import pytest

from finds_hf import Summarizer, Turn
from finds_hf.modeling.pipeline_finds import FinDSPipeline
from finds_hf.tokenization.evidence import Claim, WordOverlap, best_turns, claims_of


@pytest.fixture
def summarizer(model, tokenizer):
    return Summarizer(model, tokenizer)


def cited(summary):
    return [(each.sentence, each.turns) for each in summary.evidence]


def test_each_sentence_cites_its_turn(summarizer, chats):
    summary = summarizer.summarize(chats[2], evidence=True)
    assert cited(summary) == [("Betty called him yesterday.", [1]), ("Omar's phone is broken.", [2])]


def test_evidence_is_given_only_on_request_and_changes_nothing(summarizer, chats):
    plain, with_evidence = summarizer.summarize(chats[3]), summarizer.summarize(chats[3], evidence=True)
    assert plain.evidence == [] and plain.text == with_evidence.text == " ".join(s for s, _ in cited(with_evidence))


def test_the_pipeline_agrees(summarizer, model, tokenizer, chats):
    expected = [summary.to_dict()["evidence"] for summary in summarizer.summarize(chats, evidence=True)]
    results = FinDSPipeline(model=model, tokenizer=tokenizer, device="cpu")(chats, evidence=True)
    assert [result["evidence"] for result in results] == expected


@pytest.mark.parametrize("last", [None, 40])
def test_a_long_transcript_cites_within_each_section(summarizer, chats, last):
    summary = summarizer.summarize("\n".join(chats * 5), evidence=True, last=last)
    assert len(summary.sections) > 1
    texts = {None: summary.text} | {number: section.summary for number, section in enumerate(summary.sections)}
    for number, text in texts.items():
        own = [each for each in summary.evidence if each.section == number]
        first, final = (summary.sections[0], summary.sections[-1]) if number is None else [summary.sections[number]] * 2
        assert " ".join(each.sentence for each in own) == text
        assert all(first.first_turn <= turn <= final.last_turn for each in own for turn in each.turns)
        assert any(each.turns for each in own) or not text


def test_turns_are_numbered_in_the_whole_transcript(summarizer, chats):
    alone = cited(summarizer.summarize(chats[3], evidence=True))
    latest = cited(summarizer.summarize(f"{chats[0]}\n{chats[3]}", evidence=True, last=2))
    assert latest == [(sentence, [turn + 3 for turn in turns]) for sentence, turns in alone]


def test_a_turn_longer_than_the_window_is_cited_once(summarizer):
    summary = summarizer.summarize("Nina: " + "The release moves to March 24. " * 80, evidence=True)
    assert {tuple(each.turns) for each in summary.evidence} - {()} == {(0,)}


@pytest.mark.parametrize(
    "turns, expected",
    [
        ([("Kim", "Hi. Hello!"), ("Leo", ""), ("Leo", "👍")], [0, 2]),
        ([("Kim", "ok"), ("Leo", "ok")] * 20, list(range(12))),
        ([("", 'Say "hi" to Bo')], [0]),
    ],
)
def test_a_quoted_chat_cites_the_turns_it_quotes(summarizer, turns, expected):
    summary = summarizer.summarize([Turn(*turn) for turn in turns], evidence=True)
    assert cited(summary) == [(summary.text, expected)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee and Mrs. Roy meet at 5 p.m. on Friday.", "It costs $4.50!", "Why?"],
        ["They meet at 10 a.m.", "Tom drives.", "bob_92 won't come.", "+44 7700 900123 will."],
        ['She saw "Up!" and liked it.', 'He said "no."', "Well... fine, e.g. Monday."],
    ],
)
def test_sentences(tokenizer, chats, sentences):
    (plan,) = tokenizer.reading_plans(chats[0])
    result = {"summary": " ".join(sentences), "sections": []}
    plan.sources = lambda sentence: plan.passages
    assert [claim.sentence for claim in claims_of(plan, result)] == sentences


def test_overlap_counts_rare_words_speakers_and_inflections():
    turns = [Turn("Kim", "24"), Turn("Kim", "The tickets"), Turn("Leo", "the ticket for 24"), Turn("Bo", "No")]
    claim = Claim("Kim has 24 tickets.", [SimpleNamespace(turn_numbers=[1, 2, 2, 3])], None)
    assert WordOverlap(turns).scores(claim) == {1: 3 + 5 / 2, 2: 5 + 5 / 2, 3: 0}


def test_only_turns_near_the_best_are_cited():
    assert best_turns({5: 1.0, 2: 0.4, 3: 0.1}) == [2, 5]
    assert len(best_turns(dict.fromkeys(range(9), 1.0))) == 4
    assert best_turns({0: 0, 1: 0}) == []

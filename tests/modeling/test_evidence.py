import copy
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from finds_hf import Summarizer, Turn
from finds_hf.modeling.evidence import best_turns, blend, claims_of, overlap_scores
from finds_hf.modeling.pipeline_finds import FinDSPipeline
from finds_hf.modeling.turn_attention import attention_by_turn


@pytest.fixture
def summarizer(model, tokenizer):
    return Summarizer(model, tokenizer)


def cited(summary):
    return [(each.sentence, each.turns) for each in summary.evidence]


@pytest.mark.parametrize("backend", ["sdpa", "eager"])
def test_attention_is_what_transformers_reports(model, tokenizer, chats, backend):
    sentences = ["Betty called him yesterday.", "Deal."]
    inputs = tokenizer([chats[2]], return_tensors="pt")
    eager = copy.deepcopy(model).eval()
    eager.set_attn_implementation("eager")
    model.eval().set_attn_implementation(backend)
    targets = tokenizer(text_target=sentences, padding=True, return_tensors="pt")["input_ids"]
    for sentence, found in zip(sentences, attention_by_turn(model, inputs, targets), strict=True):
        labels = tokenizer(text_target=sentence, return_tensors="pt")["input_ids"]
        output = eager(**inputs, labels=labels, output_attentions=True)
        by_token = 0
        for layer, weights in zip(eager.model.decoder.layers, output.cross_attentions, strict=True):
            lengths = layer.encoder_attn.v_proj(output.encoder_last_hidden_state[0]).unflatten(1, (4, -1)).norm(dim=2)
            by_token += torch.einsum("htl,lh->l", weights[0, :, 1:-1], lengths)
        expected = [by_token[inputs["turn_ids"][0] == turn].sum().item() for turn in range(3)]
        assert found.tolist() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("precision", ["int8", "float32", "bfloat16"])
def test_each_sentence_cites_its_turn(model, tokenizer, chats, precision):
    model = model.bfloat16() if precision == "bfloat16" else model
    summary = Summarizer(model, tokenizer, exact=precision != "int8").summarize(chats[2], evidence=True)
    (first, called), (second, broken) = cited(summary)
    assert (first, second) == ("Betty called him yesterday.", "Omar's phone is broken.")
    assert 1 in called and 2 in broken and called != broken


def test_evidence_is_given_only_on_request_and_changes_nothing(summarizer, chats):
    plain, with_evidence = summarizer.summarize(chats[3]), summarizer.summarize(chats[3], evidence=True)
    assert plain.evidence == [] and plain.text == with_evidence.text == " ".join(s for s, _ in cited(with_evidence))


def test_the_pipeline_and_threads_agree(summarizer, model, tokenizer, chats):
    expected = [summary.to_dict()["evidence"] for summary in summarizer.summarize(chats, evidence=True)]
    results = FinDSPipeline(model=model, tokenizer=tokenizer, device="cpu")(chats, evidence=True)
    assert [result["evidence"] for result in results] == expected
    with ThreadPoolExecutor(4) as pool:
        summaries = pool.map(lambda chat: summarizer.summarize(chat, evidence=True), chats * 2)
    assert [summary.to_dict()["evidence"] for summary in summaries] == expected * 2


@pytest.mark.parametrize("last", [None, 40])
def test_a_long_transcript_cites_within_each_section(summarizer, chats, last):
    summary = summarizer.summarize("\n".join(chats * 5), evidence=True, last=last)
    assert len(summary.sections) > 1
    texts = {None: summary.text} | {number: section.summary for number, section in enumerate(summary.sections)}
    for number, text in texts.items():
        own = [each for each in summary.evidence if each.section == number]
        first, final = (summary.sections[0], summary.sections[-1]) if number is None else [summary.sections[number]] * 2
        assert " ".join(each.sentence for each in own) == text
        assert all(first.first_turn <= each.turns[0] <= each.turns[-1] <= final.last_turn for each in own)


def test_turns_are_numbered_in_the_whole_transcript(summarizer, chats):
    alone = cited(summarizer.summarize(chats[3], evidence=True))
    latest = cited(summarizer.summarize(f"{chats[0]}\n{chats[3]}", evidence=True, last=2))
    assert latest == [(sentence, [turn + 3 for turn in turns]) for sentence, turns in alone]


def test_a_turn_longer_than_the_window_is_cited_once(summarizer):
    summary = summarizer.summarize("Nina: " + "The release moves to March 24. " * 80, evidence=True)
    assert {tuple(each.turns) for each in summary.evidence} == {(0,)}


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
    turns = {4: Turn("Kim", "The tickets"), 7: Turn("Leo", "the ticket for 24"), 9: Turn("Bo", "No")}
    assert overlap_scores("Kim has 24 tickets.", turns) == {4: 3 + 5 / 2, 7: 5 + 5 / 2, 9: 0}


def test_only_turns_near_the_best_are_cited():
    assert best_turns({5: 1.0, 2: 0.4, 3: 0.1}) == [2, 5]
    assert len(best_turns(dict.fromkeys(range(9), 1.0))) == 4
    assert best_turns(blend({0: 0.1, 1: 5.0}, {0: 0, 1: 0})) == [1]  # A paraphrase shares no word.

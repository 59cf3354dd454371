import random

import pytest
from rouge import Rouge
from rouge_score.rouge_scorer import RougeScorer

from finds_hf.evaluation.protocols import MAX_CHARACTERS, PROTOCOLS, score_summaries

WORDS = "Ann ann Bob's meets meeting meetings the the a café 5 p.m. buys bought cakes, cake. late! running"


def random_texts(seed, count=40):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS.split(), k=rng.randint(1, 25))) for _ in range(count)]


@pytest.mark.parametrize(
    ("protocol", "precision", "recall"),
    [("rouge_score", 4 / 5, 4 / 4), ("pltrdy-1.0.0", 2 / 5, 2 / 4), ("pltrdy-1.0.1", 1 / 4, 1 / 3)],
)
def test_protocols_differ_in_case_stems_and_repeats(protocol, precision, recall):
    scores = score_summaries(["the Cats chase the dog"], ["the cat the dogs"], protocol)
    assert scores.means("precision")["rouge1"] == pytest.approx(100 * precision)
    assert scores.means("recall")["rouge1"] == pytest.approx(100 * recall)
    assert scores.means()["rouge1"] == pytest.approx(200 * precision * recall / (precision + recall))


def test_cached_stems_score_as_the_stock_scorer_does():
    predictions, first, second = map(random_texts, range(3))
    references = list(zip(first, second, strict=True))
    scores = score_summaries(predictions, references)
    stock = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    for row, prediction, texts in zip(scores.values, predictions, references, strict=True):
        for ours, theirs in zip(row[:3], stock.score_multi(texts, prediction).values(), strict=True):
            assert ours / 100 == pytest.approx([theirs.fmeasure, theirs.precision, theirs.recall])


def test_pltrdy_releases_follow_the_library_and_share_rouge_l():
    predictions, references = random_texts(3), random_texts(4)
    old, new = (score_summaries(predictions, references, f"pltrdy-1.0.{release}").means() for release in "01")
    stock = Rouge().get_scores(predictions, references, avg=True)
    assert list(new.values()) == pytest.approx([100 * score["f"] for score in stock.values()])
    assert old["rougeL"] == new["rougeL"]
    assert old["rouge1"] != new["rouge1"]


def test_rouge_lsum_ignores_the_order_of_sentences_but_not_of_words_around_an_abbreviation():
    means = score_summaries(["Bob stays home. Ann will leave."], ["Ann will leave. Bob stays home."]).means()
    assert (means["rougeL"], means["rougeLsum"]) == (50, 100)
    assert score_summaries(["Lee met Dr. Ann"], ["Ann met Dr. Lee"]).means()["rougeLsum"] == 50


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_white_space_and_the_form_of_accents_change_no_score(protocol):
    clean = score_summaries(["Zoë is late. Bob waits."], ["Zoë is late and waits."], protocol)
    untidy = score_summaries([" Zoe\u0308 is\nlate.  Bob waits. "], ["Zoë is late\r\nand\u00a0waits. \n"], protocol)
    assert untidy.means() == clean.means()


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("nothing", ["", " ", "...", ". ."])
def test_an_empty_text_scores_zero_and_stays_in_the_mean(protocol, nothing):
    scores = score_summaries([nothing, "Ann left.", "Ann left."], ["Ann left.", nothing, "Ann left."], protocol)
    assert scores.per_example() == pytest.approx([0, 0, 100])


def test_a_long_run_on_sentence_does_not_exhaust_the_stack():
    scores = score_summaries(["Ann " + "and " * 2000], ["Ann left"], "pltrdy-1.0.1")
    assert scores.means()["rougeL"] == pytest.approx(50)


def test_the_signature_names_the_protocol_and_the_references():
    signature = score_summaries(["a", "b"], ["a", ["b", "c", "d"]], "pltrdy-1.0.0").signature
    assert signature.startswith("protocol:pltrdy-1.0.0|lib:rouge-1.0.1|")
    assert "|refs:1-3|" in signature


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a"], ["a", "b"]), "1 predictions and 2 references"),
        (([], []), "0 predictions"),
        (("ab", "ab"), "lone text"),
        ((["a"], ["a"], "perl"), "choose one of rouge_score"),
        ((["a", "b" * (MAX_CHARACTERS + 1)], ["a", "b"]), "Prediction 2 has"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        score_summaries(*arguments)

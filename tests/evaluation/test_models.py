import numpy as np

from finds_hf.evaluation.examples import Example
from finds_hf.evaluation.models import exchange_preference
from finds_hf.evaluation.report import System, build_report
from finds_hf.tokenization.dialogues import as_turns


def test_a_dialogue_past_the_window_is_left_out_of_the_exchange_measure(model, tokenizer, chats, summaries):
    from finds_hf import Summarizer

    examples = [Example(summaries[:1], as_turns(f"{chats[0]}\n" * repeats)) for repeats in (1, 20)]
    scores = exchange_preference(Summarizer(model, tokenizer, exact=True), examples)
    np.testing.assert_array_equal(scores["reference_preferred"], [100, np.nan])

    wider = {"reference_preferred": np.array([0.0, 100.0])}
    report = build_report(examples, [System("wide", summaries[:2], wider), System("narrow", summaries[:2], scores)])
    wide, narrow = (system["attribution"]["reference_preferred"] for system in report["systems"])
    assert (wide["examples"], narrow["examples"], narrow["difference"]["mean"]) == (2, 1, 100)

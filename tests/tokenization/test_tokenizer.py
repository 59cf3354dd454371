import pickle
import shutil

import pytest
import torch
from transformers import DataCollatorForSeq2Seq

from finds_hf import FinDSTokenizer, TopicLexicon, Turn


def test_every_form_of_a_dialogue_encodes_alike(tokenizer):
    expected = tokenizer("Kim: Dinner?\nLeo: Lunch.")
    pairs = [("Kim", "Dinner?"), ("Leo", "Lunch.")]
    forms = ["\ufeffKim:  Dinner? \r\n\r\nLeo:Lunch.\n", pairs, [Turn(*pair) for pair in pairs]]
    for form in [*forms, [{"speaker": speaker, "text": text} for speaker, text in pairs]]:
        assert tokenizer(form) == expected
    assert expected["topic_links"] == [[1, 1], [1, 1]]
    assert (
        tokenizer.decode([i for i, n in zip(expected["input_ids"], expected["name_mask"], strict=True) if n])
        == "Kim: Leo:"
    )


def test_nothing_is_cut_unless_asked(tokenizer):
    long = "Kim: hello there\n" * 100
    whole = len(tokenizer(long)["input_ids"])
    tokenizer.encode(long, truncation=True, max_length=9)  # This leaves truncation switched on in the back end.
    assert len(tokenizer(long, max_length=20)["input_ids"]) == whole > 256
    assert sum(tokenizer.count_tokens([Turn("Kim", "hello there")] * 100)) + 1 == whole
    assert len(tokenizer(long, truncation=True)["input_ids"]) == 256


def test_summaries_round_trip_and_are_padded_out_of_the_loss(tokenizer, chats):
    summaries = ["Kim wrote </s> and <mask>.", "Yes"]
    labels = tokenizer(chats[:2], text_target=summaries, padding=True, return_tensors="pt")["labels"]
    assert labels[1, -1] == -100
    assert [tokenizer.decode(row[row >= 0], skip_special_tokens=True) for row in labels] == summaries


def test_padding_to_a_length(tokenizer, chats):
    batch = tokenizer(chats, padding="max_length", max_length=64, return_tensors="np")
    assert {key: value.shape for key, value in batch.items() if value.shape != (4, 64)} == {"topic_links": (4, 4, 4)}


def test_the_stock_collator_pads_the_structures(model, tokenizer, chats, summaries):
    rows = [tokenizer(chat, text_target=summary) for chat, summary in zip(chats, summaries, strict=True)]
    expected = tokenizer(chats, text_target=summaries, padding=True, return_tensors="pt")
    batch = DataCollatorForSeq2Seq(tokenizer, model)(rows)
    assert all(torch.equal(batch[key], expected[key]) for key in expected)


@pytest.mark.parametrize(
    ("dialogue", "message"), [("", "empty"), ("A: x\n" * 3000, "2048 turns")], ids=["empty", "huge"]
)
def test_refusals(tokenizer, dialogue, message):
    with pytest.raises(ValueError, match=message):
        tokenizer(dialogue)


def test_the_lexicon_and_stand_ins_are_saved_and_pickled(convert, tmp_path, chats):
    tokenizer = convert()[1]
    tokenizer.stand_in_names = ["Zed", "Yan"]
    tokenizer.save_pretrained(tmp_path)
    for copy in (FinDSTokenizer.from_pretrained(tmp_path), pickle.loads(pickle.dumps(tokenizer))):
        assert copy(chats) == tokenizer(chats)
        assert copy.stand_in_names == ["Zed", "Yan"]


def test_a_missing_lexicon_is_an_error(checkpoint, tmp_path):
    shutil.copytree(checkpoint, tmp_path / "copy", ignore=shutil.ignore_patterns("topic_lexicon.json"))
    with pytest.raises(ValueError, match="no topic_lexicon.json"):
        FinDSTokenizer.from_pretrained(tmp_path / "copy")


@pytest.mark.parametrize(
    ("first", "second", "linked"),
    [
        ("the bill came", "a rose", True),
        ("Dinner?", "LUNCH", True),
        ("ask Bill", "a rose", False),
        ("Rose is late", "the bill came", False),
        ("amanda, look", "the bill came", False),
        ("@bill look", "a rose", False),
        ("https://example.com/lunch", "dinner", False),
    ],
)
def test_names_and_links_are_no_topics(tokenizer, first, second, linked):
    assert tokenizer([("Amanda", first), ("Leo", second)])["topic_links"][0][1] == linked


@pytest.mark.parametrize(
    ("content", "message"), [("{", "not a whole"), ('{"format_version": 9}', "Upgrade"), ("[]", "whole")]
)
def test_a_bad_lexicon_file_names_the_remedy(tmp_path, content, message):
    (tmp_path / "lexicon.json").write_text(content)
    with pytest.raises(ValueError, match=message):
        TopicLexicon.load(tmp_path / "lexicon.json")

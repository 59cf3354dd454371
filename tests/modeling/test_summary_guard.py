import pytest
import torch

from finds_hf.modeling.summary_writer import SummaryWriter
from finds_hf.tokenization.passages import Passage


def passage_of(tokenizer, chat):
    turns, stand_ins = tokenizer.with_stand_ins(chat)
    return Passage(turns, range(len(turns)), stand_ins)


@pytest.mark.parametrize("generation", [{}, {"num_beams": 1}, {"repetition_penalty": 1.01}])
def test_a_number_learnt_by_heart_is_not_written(model, tokenizer, chats, generation):
    writer, passage = SummaryWriter(model.eval(), tokenizer), passage_of(tokenizer, chats[3].replace("24", "7"))
    assert "24" in writer.candidates([passage], **generation)[0][0]
    (summary,) = writer.write([passage], **generation)
    assert "release" in summary and "24" not in summary


def test_a_ban_spares_the_longer_words_of_the_source(model, tokenizer):
    writer = SummaryWriter(model, tokenizer)

    def bans(chat):
        return writer._ban_tokens({"Kim", "Kim will"}, torch.tensor(tokenizer(chat)["input_ids"]))

    kim, kim_will = bans("Leo: Ask Kim now")
    assert kim_will[: len(kim)] == kim
    assert bans("Leo: Ask Kimono now") == [kim_will]


@pytest.mark.parametrize("generation", [{}, {"repetition_penalty": 1.01}])
def test_a_length_limit_leaves_whole_sentences(model, tokenizer, chats, generation):
    first = "The release moves to March 24."
    limit = len(tokenizer(text_target=f"{first} Raj will")["input_ids"])
    writer = SummaryWriter(model.eval(), tokenizer)
    assert writer.write([passage_of(tokenizer, chats[3])], max_new_tokens=limit, num_beams=1, **generation) == [first]

import io

import pytest
import torch

from finds_hf.hub.adapters import save_adapter_extras
from finds_hf.reporting.inspection import Excerpt, TopicLink, WordPair, load_baseline, structure_weights
from finds_hf.reporting.structure_plots import plot_gates
from finds_hf.tokenization.dialogues import as_turns
from finds_hf.tokenization.turns import Turn


@pytest.fixture
def turns(chats):
    return as_turns("\n".join(chats))


def test_masks_by_turn(tokenizer, chats):
    excerpt = Excerpt.of(tokenizer, as_turns(chats[0]))
    same_turn, topic, same_speaker, others = (excerpt.by_turn(excerpt.masks()) > 0).int().tolist()
    assert same_turn == torch.eye(3).tolist()
    assert topic == same_speaker == [[1, 0, 1], [0, 1, 0], [1, 0, 1]]
    assert others == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


def test_the_links_listed_are_those_the_model_gets(tokenizer, turns):
    excerpt = Excerpt.of(tokenizer, turns, range(2, 10))
    given = excerpt.inputs["topic_links"][0].triu(1).nonzero() + 2
    assert [[link.first_turn, link.second_turn] for link in excerpt.topic_links] == given.tolist()
    assert TopicLink(7, 8, [WordPair("number", "called", ["telephone"])]) in excerpt.topic_links


def test_too_much_is_cut_by_default_and_refused_when_asked_for(tokenizer, turns):
    shown = Excerpt.of(tokenizer, turns * 1000).numbers
    assert 12 < len(shown) <= 24
    with pytest.raises(ValueError, match=r"The most from there is --turns 5-\d+"):
        Excerpt.of(tokenizer, turns * 1000, range(5, 9000))
    with pytest.raises(ValueError, match="Turn 0 is longer"):
        Excerpt.of(tokenizer, [Turn("Kim", "Deal " * 300)])


def test_untrained_attention_is_barts_until_a_gate_opens(convert, bart_dir, checkpoint, turns):
    model, tokenizer = convert(attn_implementation="eager")
    excerpt = Excerpt.of(tokenizer, turns)
    label, bart = load_baseline(checkpoint, tokenizer, bart_dir)
    plain = excerpt.attention(bart)
    assert label == "Plain BART" and torch.allclose(excerpt.attention(model), plain, atol=1e-6)
    model.model.encoder.layers[1].self_attn.gates.weight.data[2, 0] = 5
    assert structure_weights(model)["ius"].tolist() == [[0, 0, 0, 0], [0, 0, 5, 0]]
    assert torch.allclose(excerpt.attention(model, layer=0), excerpt.attention(bart, layer=0), atol=1e-6)
    before, after = excerpt.shares(plain), excerpt.shares(excerpt.attention(model))
    assert after["ius"] > before["ius"] + 0.05 and after["inss"] + after["itss"] == pytest.approx(1)


def test_the_papers_fusion_shows_how_far_its_matrix_moved(convert, turns):
    model, tokenizer = convert(fusion="paper", structures=["gts", "inss"], attn_implementation="eager")
    model.model.encoder.layers[0].self_attn.fusion_offset.weight.data[0, 32 + 8] = -3
    weights = structure_weights(model)
    assert weights["inss"].tolist() == [[0, 3, 0, 0], [0, 0, 0, 0]] and not weights["gts"].any()
    plot_gates(weights, "paper").savefig(io.BytesIO())
    assert torch.allclose(Excerpt.of(tokenizer, turns).attention(model).sum(1), torch.tensor(1.0))
    assert structure_weights(convert(structures=[])[0]) == {}


def test_an_adapter_is_set_beside_its_base_or_itself_without_structures(convert, turns, tmp_path):
    from peft import LoraConfig, get_peft_model

    model, tokenizer = convert(attn_implementation="eager")
    excerpt = Excerpt.of(tokenizer, turns)
    before = excerpt.attention(model)
    adapted = get_peft_model(model, LoraConfig(target_modules=["q_proj"], init_lora_weights=False)).eval()
    after = excerpt.attention(adapted)
    adapted.save_pretrained(tmp_path)
    save_adapter_extras(adapted, tokenizer, tmp_path)
    assert not torch.allclose(before, after, atol=1e-4)
    for chosen, name, expected in ((None, "Plain BART", before), (tmp_path, "FinDS without structures", after)):
        label, baseline = load_baseline(tmp_path, tokenizer, chosen)
        assert label == name and torch.allclose(excerpt.attention(baseline), expected, atol=1e-5)

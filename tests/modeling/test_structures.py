"""The masks against a naive reading of the paper's section 3.2, token by token."""

import random

import pytest
import torch

from finds_hf import DataCollatorForFinDS

CONCEPTS = {"number": "telephone", "called": "telephone", "cookies": "food", "lunch": "food"}
WORDS = [*CONCEPTS, "the", "zebra", "😀", "👩‍👩‍👧", "</s>", "<mask>", "<s>", "<pad>", "日本語", "7:45", "é"]
MASKS = ("ius_mask", "gts_mask", "inss_mask", "itss_mask")


def random_dialogue(generator):
    speakers = [f"P{letter}" for letter in "abcdefghijklmnopqrst"][: generator.choice([1, 2, 3, 20])]
    order = speakers + generator.choices(speakers, k=generator.randint(0, 3))
    return [(name, " ".join(generator.choices(WORDS, k=generator.randint(0, 2)))) for name in order]


def naive_tokens(tokenizer, dialogue):
    """(token id, turn) by encoding the whole text, a line at a time."""
    lines = [f" {name}: {text}".rstrip() for name, text in dialogue]
    lines = [line + "\n" for line in lines[:-1]] + lines[-1:]
    return [(i, turn) for turn, line in enumerate(lines) for i in tokenizer.encode(line, add_special_tokens=False)]


def naive_masks(tokenizer, dialogue, tokens):
    def concepts(turn):
        text = tokenizer.decode([i for i, owner in tokens if owner == turn])
        return {CONCEPTS[word] for word in text.split() if word in CONCEPTS}

    topics = {turn: concepts(turn) for turn in {turn for _, turn in tokens}}
    rules = {
        "ius_mask": lambda a, b: a == b,
        "gts_mask": lambda a, b: a == b or bool(topics[a] & topics[b]),
        "inss_mask": lambda a, b: dialogue[a][0] == dialogue[b][0],
        "itss_mask": lambda a, b: dialogue[a][0] != dialogue[b][0],
    }
    turns = [None, *(turn for _, turn in tokens), None]
    return {
        name: [[a is None or b is None or rule(a, b) for b in turns] for a in turns] for name, rule in rules.items()
    }


@pytest.mark.parametrize("seed", range(30))
def test_masks_follow_the_paper(tokenizer, monkeypatch, seed):
    generator = random.Random(seed)
    dialogues = [random_dialogue(generator) for _ in range(3)]
    window, side = generator.choice([None, None, 3, 11, 40]), generator.choice(["left", "right"])
    monkeypatch.setattr(tokenizer, "truncation_side", side)
    monkeypatch.setattr(tokenizer, "padding_side", generator.choice(["left", "right"]))
    rows = [tokenizer(dialogue, truncation=bool(window), max_length=window) for dialogue in dialogues]
    batch = DataCollatorForFinDS(tokenizer, pad_to_multiple_of=generator.choice([None, 8]))(rows)
    for row, dialogue in enumerate(dialogues):
        tokens = naive_tokens(tokenizer, dialogue)
        if window:
            tokens = tokens[: window - 2] if side == "right" else tokens[-(window - 2) :]
        real = batch["attention_mask"][row].bool()
        assert batch["input_ids"][row][real].tolist() == [0, *(i for i, _ in tokens), 2]
        assert not set(tokenizer.all_special_ids) & {i for i, _ in tokens}
        names = list(dict.fromkeys(dialogue[turn][0] for _, turn in tokens))
        assert batch["speaker_ids"][row][real].tolist() == [-1, *(names.index(dialogue[t][0]) for _, t in tokens), -1]
        for name, expected in naive_masks(tokenizer, dialogue, tokens).items():
            mask = batch[name][row]
            assert mask[real][:, real].tolist() == expected, name
            assert not mask[~real].any() and not mask[:, ~real].any()


def test_masks_and_the_compact_form_give_one_result(model, tokenizer, chats, summaries):
    batch = DataCollatorForFinDS(tokenizer)(
        [tokenizer(c, text_target=s) for c, s in zip(chats, summaries, strict=True)]
    )
    masks_only = {key: value for key, value in batch.items() if key not in ("turn_ids", "topic_links", "name_mask")}
    compact_only = {key: value for key, value in batch.items() if key not in MASKS}
    assert torch.equal(model(**masks_only).logits, model(**compact_only).logits)
    for name in MASKS:
        assert not torch.equal(model(**batch | {name: ~batch[name]}).logits, model(**batch).logits)

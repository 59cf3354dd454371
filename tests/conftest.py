"""A real miniature BART, and FinDS models made from it. Nothing is downloaded."""

import copy

import pytest

CHATS = [
    "Amanda: I baked cookies. Do you want some?\nJerry: Sure!\nAmanda: I will bring the cookies tomorrow.",
    "Kim: Dinner on Friday at 7?\nLeo: The restaurant is full on Friday.\nKim: Then lunch on Saturday.\nLeo: Deal",
    "Hannah: I don't have his number.\nBetty: I called him yesterday.\nOmar: My phone is broken, so send me a letter.",
    "Nina: The release moves to March 24.\nRaj: I will tell the sales team today.",
]
SUMMARIES = [
    "Amanda will bring Jerry cookies tomorrow.",
    "Kim and Leo will have lunch on Saturday.",
    "Betty called him yesterday. Omar's phone is broken.",
    "The release moves to March 24. Raj will tell sales.",
]
TOPICS = {
    **dict.fromkeys(["number", "called", "phone"], ["telephone"]),
    **dict.fromkeys(["cookies", "baked", "dinner", "lunch", "restaurant"], ["food"]),
    **dict.fromkeys(["bill", "rose", "amanda"], ["thing"]),
}


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FINDS_CACHE", str(tmp_path_factory.mktemp("int8")))
        yield


@pytest.fixture(scope="session")
def chats():
    return list(CHATS)


@pytest.fixture(scope="session")
def summaries():
    return list(SUMMARIES)


@pytest.fixture(scope="session")
def bart_dir(tmp_path_factory):
    """A plain BART with random weights and a window of 256 tokens."""
    import torch
    from transformers import BartConfig, BartForConditionalGeneration, BartTokenizer

    folder = tmp_path_factory.mktemp("bart")
    specials = {token: index for index, token in enumerate(["<s>", "<pad>", "</s>", "<unk>", "<mask>"])}
    text = [f" {line}" for line in "\n".join(CHATS + SUMMARIES).splitlines()]
    tokenizer = BartTokenizer(vocab=specials, merges=[]).train_new_from_iterator(text, 600, show_progress=False)
    tokenizer.save_pretrained(folder)
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 64}
    sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
    config = BartConfig(vocab_size=len(tokenizer), d_model=32, max_position_embeddings=256, init_std=0.2, **sizes)
    torch.manual_seed(0)
    BartForConditionalGeneration(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def convert(bart_dir):
    """`convert(**settings)` gives the miniature BART as an untrained FinDS, and its tokenizer."""
    from finds_hf import TopicLexicon, convert_bart

    return lambda **settings: convert_bart(bart_dir, lexicon=TopicLexicon.from_words(TOPICS, "tests"), **settings)


@pytest.fixture(scope="session")
def _trained(convert):
    import torch

    model, tokenizer = convert(dropout=0.0)
    batch = tokenizer(CHATS, text_target=SUMMARIES, padding=True, return_tensors="pt")
    optimizer = torch.optim.Adam(model.parameter_groups(), lr=5e-3)
    for _ in range(120):
        model(**batch).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    model.generation_config.max_length = 32
    return model, tokenizer


@pytest.fixture
def model(_trained):
    """A FinDS that has learnt to write `summaries` for `chats`. Each test gets its own copy."""
    return copy.deepcopy(_trained[0])


@pytest.fixture(scope="session")
def tokenizer(_trained):
    return _trained[1]


@pytest.fixture(scope="session")
def checkpoint(_trained, tmp_path_factory):
    """A folder holding `model` and `tokenizer`. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("finds")
    for part in _trained:
        part.save_pretrained(folder)
    return folder

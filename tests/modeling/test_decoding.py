import os
import random
import runpy
import subprocess
import sys

import pytest
import torch
from transformers import GenerationMixin

from finds_hf import DataCollatorForFinDS, Summarizer
from finds_hf.modeling import linear_kernels
from finds_hf.modeling.batch_encoding import encode
from finds_hf.modeling.beam_search import Beams, _top, search
from finds_hf.modeling.decoder_batches import batches
from finds_hf.modeling.decoder_caches import FIRST_SLOTS, rows_to_keep
from finds_hf.modeling.fast_generation import fast_generate
from finds_hf.modeling.linear_kernels import Int8Linear, activation_levels, quantize, with_int8
from finds_hf.modeling.search_settings import SearchSettings
from finds_hf.modeling.step_decoder import StepDecoder

needs_int8 = pytest.mark.skipif(not activation_levels(), reason="this processor has no int8 kernel")


def shuffled_chats(chats, seed, count=6):
    """Dialogues the model has not learnt, so that its beams disagree and end at different steps."""
    generator, lines = random.Random(seed), "\n".join(chats).splitlines()
    return ["\n".join(generator.sample(lines, generator.randint(1, 8))) for _ in range(count)]


def stock(model, **arguments):
    return GenerationMixin.generate(model, **arguments)


@pytest.mark.parametrize("seed", range(24))
def test_the_fast_decoder_gives_stock_tokens(model, tokenizer, chats, seed):
    generator = random.Random(seed)
    model.model.decoder.layers[-1].final_layer_norm.weight.data *= generator.choice([0.3, 1])
    beams = generator.choice([1, 2, 4, 4, 5])
    settings = {
        "num_beams": beams,
        "num_return_sequences": generator.randint(1, beams),
        "length_penalty": generator.choice([1.0, 0.0, 2.0, -0.5]) if beams > 1 else 1.0,
        "early_stopping": generator.choice([True, False, "never"]) if beams > 1 else False,
        "no_repeat_ngram_size": generator.choice([0, 1, 2, 3]),
        "forced_bos_token_id": generator.choice([0, None]),
        "forced_eos_token_id": generator.choice([2, None]),
        **generator.choice(
            [{"max_length": 7}, {"max_new_tokens": 20, "min_new_tokens": 14}, {"max_length": 60, "min_length": 52}, {}]
        ),
    }
    inputs = tokenizer(shuffled_chats(chats, seed), padding=True, return_tensors="pt")
    assert fast_generate(model, {**inputs, **settings}).tolist() == stock(model, **inputs, **settings).tolist()


@pytest.mark.parametrize("settings", [{"fusion": "paper"}, {"structures": []}])
def test_every_encoder_decodes_fast_from_the_collators_masks(convert, chats, settings):
    model, tokenizer = convert(**settings)
    inputs = DataCollatorForFinDS(tokenizer)([tokenizer(chat) for chat in chats]) | {"max_length": 10}
    assert fast_generate(model, inputs).tolist() == stock(model, **inputs).tolist()


@pytest.mark.parametrize(
    "settings",
    [{"do_sample": True}, {"repetition_penalty": 2.0}, {"bad_words_ids": [[2, 0]]}, {"eos_token_id": [2, 9]}],
)
def test_other_settings_go_to_stock_generate(model, tokenizer, chats, settings):
    inputs = {**tokenizer(shuffled_chats(chats, 0, 2), padding=True, return_tensors="pt"), **settings}
    assert fast_generate(model, inputs) is None
    torch.manual_seed(0)
    ours = model.generate(**inputs)
    torch.manual_seed(0)
    assert ours.tolist() == stock(model, **inputs).tolist()


def test_the_defaults_that_the_stock_trainer_writes_keep_the_fast_path(model):
    config = model.generation_config
    config.update(**config._get_default_generation_params(), defaults_only=True)
    assert SearchSettings.covering(model, {"synced_gpus": False}).num_beams == 4


def test_generate_sees_an_optimizer_step(model, tokenizer, chats):
    inputs = tokenizer(chats, padding=True, return_tensors="pt")
    before = model.generate(**inputs)
    model(**inputs, labels=before.flip(0)).loss.backward()
    torch.optim.Adam(model.parameters(), lr=0.1).step()
    assert model.generate(**inputs).tolist() == stock(model, **inputs).tolist() != before.tolist()


def test_banned_sequences_are_stock_bad_words(model, tokenizer, chats):
    inputs = tokenizer(chats[0], return_tensors="pt")
    usual = model.generate(**inputs)[0].tolist()
    banned = [tuple(usual[3:5]), (usual[6],)]
    beams = Beams(SearchSettings.covering(model, {}), banned)
    search(model, encode(model, inputs), [beams])
    expected = stock(model, **inputs, bad_words_ids=[list(ban) for ban in banned])[0].tolist()
    assert list(beams.finished[0].tokens) == expected != usual
    assert fast_generate(model, {**inputs, "bad_words_ids": [list(ban) for ban in banned]})[0].tolist() == expected


def test_no_summary_opens_with_a_second_start_token(model, tokenizer, chats, convert):
    model.generation_config.bad_words_ids, inputs = None, tokenizer(chats[0], return_tensors="pt")
    model.final_logits_bias[0, 0] = 100
    assert model.generate(**inputs)[0, 1:3].tolist() == [0, 0]
    fed = []
    model.model.decoder.embed_tokens.register_forward_hook(lambda _, tokens, __: fed.append(tokens[0]))
    Summarizer(model, tokenizer, exact=True).summarize(chats[0])
    first_step = fed[[tokens.tolist() for tokens in fed].index([[2, 0]]) + 1]
    assert 0 not in first_step
    model.generation_config = convert()[0].generation_config
    assert model.generate(**inputs)[0, 2] != 0


def test_top_by_blocks_is_topk():
    scores = torch.randn(9, 5003, generator=torch.Generator().manual_seed(0))
    scores[0, 5001], scores[1, 256:264] = 9, torch.arange(8) + 10.0
    assert all(map(torch.equal, _top(scores, 8), scores.topk(8)))


@pytest.mark.parametrize("lanes", [1, 2])
def test_batches_hold_everything_once_within_the_budget(model, lanes):
    model.config.decoder_layers, model.config.d_model = 12, 1024  # 98 kB a position.
    lengths = [random.Random(seed).randint(3, 1024) for seed in range(300)]
    found = list(batches(model, lengths, 4, lanes))
    assert sorted(sum(found, [])) == list(range(300))
    assert 0.6e9 < max(sum(lengths[row] + 64 for row in rows) for rows in found) * 98_304 * lanes < 0.85e9


@pytest.mark.parametrize("seed", range(4))
def test_each_step_has_the_logits_of_a_whole_pass(model, tokenizer, chats, seed):
    """Beams change parents at random while slots are reused, caches grow and dialogues of several lengths leave."""
    generator, dialogues = random.Random(seed), shuffled_chats(chats, seed)
    sources = encode(model, tokenizer(dialogues, padding=True, return_tensors="pt"))
    with torch.inference_mode():
        decoder, fed = StepDecoder(model, sources), [[[2, 0]] for _ in sources]
        decoder.start((2, 0))
        for step in range(50):
            if step % 12 == 11:
                rows = rows_to_keep([row == step % len(fed) for row in range(len(fed))])
                decoder.keep(rows)
                fed, sources = [fed[row] for row in rows], [sources[row] for row in rows]
            stay = step > 0 and generator.random() < 0.9
            parents = [[beam if stay else generator.randrange(len(own)) for beam in range(5)] for own in fed]
            fed = [[[*own[p], generator.randrange(4, 99)] for p in ps] for own, ps in zip(fed, parents, strict=True)]
            logits = decoder.step(torch.tensor(fed)[:, :, -1], torch.tensor(parents))
        for source, own, found in zip(sources, fed, logits, strict=True):
            whole = model(encoder_outputs=(source.expand(5, -1, -1),), decoder_input_ids=torch.tensor(own))
            torch.testing.assert_close(found, whole.logits[:, -1], atol=1e-3, rtol=1e-3)
    assert FIRST_SLOTS < decoder.past.cache.shape[3] < 5 * 50


@needs_int8
def test_int8_is_the_same_unpacked():
    torch.manual_seed(0)
    parts, x = quantize(torch.nn.Linear(256, 96), ""), torch.randn(2, 7, 256)
    assert torch.equal(Int8Linear(**parts, pack=False)(x.clone()), Int8Linear(**parts)(x.clone()))


@needs_int8
def test_the_int8_encoder_heeds_the_gates_a_few_heads_at_a_time(model, tokenizer, chats, monkeypatch):
    inputs = tokenizer(chats, padding=True, return_tensors="pt")
    before = torch.cat(encode(model, inputs))
    torch.manual_seed(0)
    for layer in model.model.encoder.layers:
        layer.self_attn.gates.weight.data.normal_(std=4)
    expected = torch.cat(encode(model, inputs))
    monkeypatch.setattr("finds_hf.modeling.structure_attention._SCORES_AT_ONCE", 1)
    assert (torch.cat(encode(with_int8(model), inputs)) - expected).norm() < (before - expected).norm() / 5


@needs_int8
def test_int8_is_close_and_independent_of_the_batch():
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(256, 96), torch.randn(2, 7, 256) * torch.logspace(-2, 2, 7)[:, None]
    x[1, 0] = 0
    with torch.no_grad():
        int8 = Int8Linear(**quantize(layer, ""))
        assert ((int8(x) - layer(x)).norm(dim=-1) / layer(x).norm(dim=-1)).max() < 0.03
        assert torch.equal(int8(x)[0, 3], int8(x[:1, 3:4].clone())[0, 0])


@needs_int8
def test_the_int8_model_decodes_as_stock_generate_does_on_it(model, tokenizer, chats):
    inputs, int8 = tokenizer(chats, padding=True, return_tensors="pt"), with_int8(model)
    assert int8.generate(**inputs).tolist() == stock(int8, **inputs).tolist() == model.generate(**inputs).tolist()


@needs_int8
@pytest.mark.slow
@pytest.mark.parametrize("limit", [{"ONEDNN_MAX_CPU_ISA": "AVX2"}, {"ATEN_CPU_CAPABILITY": "default"}])
def test_older_processors_get_the_right_result(checkpoint, chats, summaries, limit):
    script = (
        "import sys, finds_hf, finds_hf.modeling.linear_kernels as k;"
        "print(k.activation_levels(), finds_hf.Summarizer.from_pretrained(sys.argv[1]).summarize(sys.argv[2]))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, checkpoint, chats[0]], env=os.environ | limit)
    assert output.decode().strip() == f"{63 if 'ONEDNN_MAX_CPU_ISA' in limit else 0} {summaries[0]}"


@needs_int8
def test_int8_survives_the_outlier_channels_before_fc1(model):
    layer = model.model.decoder.layers[0]
    layer.encoder_attn_layer_norm.weight.data[3] *= 300
    layer.fc1.weight.data[:, 3] /= 300
    with torch.no_grad():
        x = layer.encoder_attn_layer_norm(torch.randn(20, 32, generator=torch.Generator().manual_seed(0)))
        error = with_int8(model).model.decoder.layers[0].fc1(x) - layer.fc1(x)
        assert error.norm() / layer.fc1(x).norm() < 0.02


@needs_int8
def test_a_search_does_not_depend_on_its_batch(model, tokenizer, chats, monkeypatch):
    for size in ("_STEP", "FIRST_SLOTS"):  # torch has another kernel for products as small as a miniature's.
        monkeypatch.setattr(f"finds_hf.modeling.decoder_caches.{size}", 128)
    int8, dialogues = with_int8(model), [*shuffled_chats(chats, 1), "\n".join(chats * 2)[:700]]

    def finished(batch):
        searches = [Beams(SearchSettings.covering(int8, {})) for _ in batch]
        search(int8, encode(int8, tokenizer(batch, padding=True, truncation=True, return_tensors="pt")), searches)
        return [beams.finished for beams in searches]

    assert finished(dialogues) == [finished([dialogue])[0] for dialogue in dialogues]


@needs_int8
def test_a_checkpoints_own_int8_layers_get_the_same_kernels(model, tokenizer, chats):
    """A pipeline quantizes with the checkpoint's copy of the code, while the model's class is the package's."""
    theirs, inputs = (
        runpy.run_path(linear_kernels.__file__)["with_int8"](model),
        tokenizer(chats[0], return_tensors="pt"),
    )
    assert not isinstance(theirs.lm_head, Int8Linear)
    assert torch.equal(encode(theirs, inputs)[0], encode(with_int8(model), inputs)[0])

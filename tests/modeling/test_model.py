import pytest
import torch
from transformers import AutoModelForSeq2SeqLM, BartForConditionalGeneration

from finds_hf import FinDSConfig, FinDSForConditionalGeneration
from finds_hf.modeling.configuration_finds import STRUCTURES
from finds_hf.modeling.structures import expand_masks

FUSIONS = pytest.mark.parametrize("fusion", ["gated", "paper"])


@pytest.fixture
def batch(tokenizer, chats, summaries):
    return dict(tokenizer(chats, text_target=summaries, padding=True, return_tensors="pt"))


def new_weights(model):
    return [weight for name, weight in model.named_parameters() if "gates" in name or "fusion_offset" in name]


@pytest.fixture
def perturbed(convert):
    def make(**settings):
        model, _ = convert(dropout=0.0, **settings)
        torch.manual_seed(0)
        for weight in new_weights(model):
            weight.data.normal_(std=0.5 if weight.shape[1] <= 4 else 0.05)
        return model

    return make


@pytest.mark.parametrize("settings", [{}, {"structures": ["gts"]}, {"structures": [], "fusion": "paper"}])
def test_an_untrained_model_is_bart(convert, bart_dir, batch, settings):
    bart = BartForConditionalGeneration.from_pretrained(bart_dir)
    expected = bart(**{key: batch[key] for key in ("input_ids", "attention_mask", "labels")})
    output = convert(**settings)[0](**batch)
    torch.testing.assert_close((output.logits, output.loss), (expected.logits, expected.loss))


def test_stock_from_pretrained_starts_new_weights_at_zero_and_keeps_trained_ones(bart_dir, checkpoint, model):
    assert not any(weight.any() for weight in new_weights(FinDSForConditionalGeneration.from_pretrained(bart_dir)))
    reloaded = AutoModelForSeq2SeqLM.from_pretrained(checkpoint)
    assert all(weight.any() for weight in new_weights(model))
    torch.testing.assert_close(new_weights(reloaded), new_weights(model))


def test_a_new_model_ties_its_embeddings(model):
    fresh = FinDSForConditionalGeneration(model.config)
    assert fresh.model.encoder.embed_tokens.weight is fresh.model.shared.weight is fresh.lm_head.weight


@pytest.mark.parametrize("structures", [list(STRUCTURES), *([s for s in STRUCTURES if s != off] for off in STRUCTURES)])
def test_the_paper_fusion_is_equations_2_to_5(perturbed, tokenizer, chats, structures):
    model, inputs = perturbed(fusion="paper", structures=structures), tokenizer(chats[2], return_tensors="pt")
    attention, seen = model.model.encoder.layers[0].self_attn, {}
    attention.register_forward_hook(lambda _, given, output: seen.update(x=given[0][0], y=output[0][0]))
    model(**inputs)
    masks = expand_masks(inputs["turn_ids"], inputs["speaker_ids"], inputs["topic_links"])
    q, k, v = (p(seen["x"]).split(8, dim=1) for p in (attention.q_proj, attention.k_proj, attention.v_proj))
    heads = [(q[h] @ k[h].T * masks[f"{s}_mask"][0] / 8**0.5).softmax(1) @ v[h] for s in structures for h in range(4)]
    w_l = attention.out_proj.weight.repeat(1, len(structures)) / len(structures) + attention.fusion_offset.weight
    torch.testing.assert_close(seen["y"], torch.cat(heads, dim=1) @ w_l.T + attention.out_proj.bias)


def test_a_gate_multiplies_the_odds_of_its_structure(convert, tokenizer, chats):
    model, inputs = convert(attn_implementation="eager")[0], tokenizer(chats[2], return_tensors="pt")
    plain = model(**inputs, output_attentions=True).encoder_attentions[0][0, 3]
    model.model.encoder.layers[0].self_attn.gates.weight.data[3, STRUCTURES.index("gts")] = 2.0
    odds = (
        plain * (2.0 * expand_masks(inputs["turn_ids"], inputs["speaker_ids"], inputs["topic_links"])["gts_mask"]).exp()
    )
    gated = model(**inputs, output_attentions=True).encoder_attentions[0][0, 3]
    torch.testing.assert_close(gated, (odds / odds.sum(-1, keepdim=True))[0])


@FUSIONS
def test_sdpa_eager_and_checkpointing_agree(perturbed, batch, fusion):
    def gradients(model):
        loss = model.train()(**batch).loss
        loss.backward()
        return [loss, *(weight.grad for weight in new_weights(model))]

    expected = gradients(perturbed(fusion=fusion, attn_implementation="eager"))
    assert all(gradient.any() for gradient in expected)
    torch.testing.assert_close(gradients(perturbed(fusion=fusion, attn_implementation="sdpa")), expected)
    for reentrant in (True, False):
        model = perturbed(fusion=fusion)
        enable = getattr(model, "activation_checkpointing_enable", None) or model.gradient_checkpointing_enable
        enable({"use_reentrant": reentrant})
        torch.testing.assert_close(gradients(model), expected)


@FUSIONS
def test_attentions_are_returned(perturbed, batch, fusion):
    output = perturbed(fusion=fusion, attn_implementation="eager")(**batch, output_attentions=True)
    assert len(output.encoder_attentions) == len(output.cross_attentions) == 2
    for weights in output.encoder_attentions:
        on_real_tokens = (weights * batch["attention_mask"][:, None, None]).sum(-1)
        torch.testing.assert_close(on_real_tokens, torch.ones_like(on_real_tokens))


@FUSIONS
def test_a_dialogue_does_not_depend_on_its_batch(perturbed, tokenizer, chats, summaries, batch, fusion):
    model = perturbed(fusion=fusion)
    for chat, summary, logits in zip(chats, summaries, model(**batch).logits, strict=True):
        alone = model(**tokenizer(chat, text_target=summary, return_tensors="pt")).logits[0]
        torch.testing.assert_close(alone, logits[: len(alone)], atol=1e-4, rtol=1e-4)


@FUSIONS
@pytest.mark.parametrize("autocast", [False, True])
def test_bfloat16(perturbed, batch, fusion, autocast):
    model = perturbed(fusion=fusion, scl_weight=0.1)
    expected = model(**batch).loss.item()
    with torch.autocast("cpu", enabled=autocast):
        loss = (model if autocast else model.bfloat16())(**batch).loss
    loss.backward()
    assert loss.item() == pytest.approx(expected, rel=0.02)
    assert all(weight.grad.isfinite().all() for weight in new_weights(model))


def test_a_call_without_structures_shows_the_right_call(model, convert, batch):
    ids, mask = batch["input_ids"], batch["attention_mask"]
    for call in (lambda: model(ids), lambda: model.generate(ids), lambda: model.generate(ids, attention_mask=mask)):
        with pytest.raises(ValueError, match=r"model\.generate\(\*\*inputs\)"):
            call()
    assert convert(structures=[])[0].generate(ids, attention_mask=mask, max_length=5).shape == (4, 5)


def test_a_dialogue_over_the_window_is_refused(model, tokenizer):
    with pytest.raises(ValueError, match="reads 256 at once"):
        model.generate(**tokenizer("Kim: hello there\n" * 80, return_tensors="pt"))


def test_the_loss_comes_first_in_a_tuple(model, batch):
    assert model(**batch, return_dict=False)[0] == model(**batch).loss


@pytest.mark.parametrize(
    "settings",
    [
        {"fusion": "gatd"},
        {"structures": "ius"},
        {"structures": ["ius", "ius"]},
        {"scl_weight": -1},
        {"format_version": 2},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValueError, match="|".join([*settings, "format version"])):
        FinDSConfig(**settings)

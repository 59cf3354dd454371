import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from finds_hf import Summarizer, Turn
from finds_hf.modeling.linear_kernels import Int8Linear, activation_levels

needs_int8 = pytest.mark.skipif(not activation_levels(), reason="this processor has no int8 kernel")


def texts(summaries):
    return [summary.text for summary in summaries]


@pytest.mark.parametrize("exact", [False, True])
def test_one_dialogue_or_many(checkpoint, chats, summaries, exact):
    summarizer = Summarizer.from_pretrained(checkpoint, exact=exact)
    assert texts(summarizer.summarize(chats)) == summaries
    assert summarizer.summarize(chats[0]).text == summaries[0]
    turns = [Turn(*line.split(": ")) for line in chats[1].splitlines()]
    assert summarizer.summarize(turns).speakers == ["Kim", "Leo"]
    assert summarizer.summarize([]) == []


def test_a_refused_dialogue_is_named(model, tokenizer, chats):
    with pytest.raises(ValueError, match="Dialogue 1: .*empty"):
        Summarizer(model, tokenizer).summarize([chats[0], " \n"])


def test_settings_beyond_the_fast_decoder_still_work(checkpoint, chats, summaries):
    assert texts(Summarizer.from_pretrained(checkpoint).summarize(chats, repetition_penalty=1.01)) == summaries


def test_threads_share_a_summarizer(model, tokenizer, chats, summaries):
    summarizer = Summarizer(model, tokenizer)
    with ThreadPoolExecutor(4) as pool:
        assert texts(pool.map(summarizer.summarize, chats * 4)) == summaries * 4


def test_log_likelihood_is_the_models(model, tokenizer, chats, summaries):
    scores = Summarizer(model, tokenizer, exact=True).log_likelihood(chats, summaries[::-1])
    for chat, summary, score in zip(chats, summaries[::-1], scores, strict=True):
        batch = tokenizer(chat, text_target=summary, return_tensors="pt")
        assert score == pytest.approx(-model(**batch).loss.item() * batch["labels"].numel(), rel=1e-4)


@pytest.mark.parametrize("write", ["optimizer", "data"])
def test_the_callers_model_is_neither_changed_nor_stale(model, tokenizer, chats, summaries, write):
    summarizer = Summarizer(model, tokenizer)
    before = summarizer.log_likelihood(chats, summaries)
    assert not any(isinstance(module, Int8Linear) for module in model.modules())
    weight = model.model.decoder.layers[1].fc2.weight
    if write == "data":
        weight.data.add_(torch.randn_like(weight))
    else:
        weight.grad = torch.randn_like(weight)
        torch.optim.AdamW([weight], lr=1.0, fused=True).step()
    after = summarizer.log_likelihood(chats, summaries)
    assert after == Summarizer(model, tokenizer).log_likelihood(chats, summaries) != before


@needs_int8
class TestInt8Cache:
    @pytest.fixture
    def cache(self, tmp_path, monkeypatch):
        monkeypatch.setenv("FINDS_CACHE", str(tmp_path / "cache"))
        return tmp_path / "cache"

    def test_is_reused_and_equals_quantizing_afresh(self, cache, checkpoint, model, tokenizer, chats, summaries):
        Summarizer.from_pretrained(checkpoint, device="cpu")
        (file,) = cache.glob("*.safetensors")
        written = file.stat().st_mtime_ns
        scores = Summarizer.from_pretrained(checkpoint, device="cpu").log_likelihood(chats, summaries)
        assert file.stat().st_mtime_ns == written
        assert scores == Summarizer(model, tokenizer).log_likelihood(chats, summaries)

    @pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b[:-4000] + bytes(4000), lambda b: b""])
    def test_is_rebuilt_when_damaged(self, cache, checkpoint, chats, summaries, damage):
        Summarizer.from_pretrained(checkpoint, device="cpu")
        (file,) = cache.glob("*.safetensors")
        whole = file.read_bytes()
        file.write_bytes(damage(whole))
        assert texts(Summarizer.from_pretrained(checkpoint, device="cpu").summarize(chats)) == summaries
        assert file.read_bytes() == whole

    def test_follows_the_weights(self, cache, checkpoint, model, tmp_path, chats, summaries):
        folder = Path(shutil.copytree(checkpoint, tmp_path / "model"))
        before = Summarizer.from_pretrained(folder, device="cpu").log_likelihood(chats, summaries)
        model.model.decoder.layers[0].fc1.weight.data.neg_()
        model.save_pretrained(folder)
        assert Summarizer.from_pretrained(folder, device="cpu").log_likelihood(chats, summaries) != before

    def test_is_optional(self, cache, checkpoint, chats, summaries):
        cache.write_text("a file, so no folder can be made here")
        assert texts(Summarizer.from_pretrained(checkpoint, device="cpu").summarize(chats)) == summaries


def test_a_model_with_unmerged_lora_layers(model, tokenizer, chats, summaries):
    from peft import LoraConfig, get_peft_model

    plain = Summarizer(model, tokenizer, exact=True).log_likelihood(chats, summaries[::-1])
    torch.manual_seed(0)
    adapted = get_peft_model(model, LoraConfig(target_modules=["fc1", "v_proj"], init_lora_weights=False)).eval()
    exact = Summarizer(adapted, tokenizer, exact=True).log_likelihood(chats, summaries[::-1])
    assert Summarizer(adapted, tokenizer).log_likelihood(chats, summaries[::-1]) == pytest.approx(exact, rel=0.1)
    assert plain != pytest.approx(exact, rel=0.3)


@pytest.mark.parametrize("settings", [{}, {"repetition_penalty": 1.01}])
def test_a_passage_sets_its_own_least_length(model, tokenizer, chats, summaries, settings):
    writer = Summarizer(model, tokenizer, exact=True).writer
    for chat, usual in zip(chats, summaries, strict=True):
        (plan,) = tokenizer.reading_plans(chat)
        inputs = tokenizer(chat, return_tensors="pt")
        expected = model.generate(**inputs, **settings, min_length=24)
        written = writer.candidates([replace(plan.passages[0], min_tokens=24)], **settings)[0][0]
        assert written.removesuffix("…") == tokenizer.decode(expected[0], skip_special_tokens=True) != usual
        assert writer.candidates(plan.passages, **settings)[0][0] == usual

import copy

import pytest
import torch
from transformers import GenerationMixin

from finds_hf import Summarizer
from finds_hf.modeling import decoder_caches


def test_the_accelerators_padding_gives_the_same_tokens_on_a_cpu(model, tokenizer, chats, monkeypatch):
    inputs = tokenizer([*chats, chats[0] + "\n" + chats[2]], padding=True, return_tensors="pt")
    expected = model.generate(**inputs)
    monkeypatch.setattr(decoder_caches, "padded_length", lambda _, longest, device: longest)
    assert torch.equal(model.generate(**inputs), expected)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
class TestCuda:
    @pytest.mark.parametrize("settings", [{}, {"num_beams": 1, "early_stopping": False}, {"min_length": 52}])
    def test_generate_equals_the_cpu_and_stock(self, model, tokenizer, chats, settings):
        inputs = tokenizer([*chats, chats[0] + "\n" + chats[2]], padding=True, return_tensors="pt")
        expected = model.generate(**inputs, **settings, max_length=60).tolist()
        arguments = {**inputs.to("cuda"), **settings, "max_length": 60}
        assert model.cuda().generate(**arguments).tolist() == expected
        assert GenerationMixin.generate(model, **arguments).tolist() == expected

    def test_the_summarizer_chooses_bfloat16(self, checkpoint, model, tokenizer, chats, summaries):
        for summarizer in (Summarizer.from_pretrained(checkpoint), Summarizer(model.cuda(), tokenizer)):
            assert (summarizer.writer.model.dtype, summarizer.writer.model.device.type) == (torch.bfloat16, "cuda")
            results = summarizer.summarize(chats, evidence=True)
            assert [result.text for result in results] == summaries
            assert all(result.evidence for result in results)
        assert model.dtype == torch.float32

    @pytest.mark.parametrize("fusion", ["gated", "paper"])
    def test_gradients_equal_the_cpus(self, convert, chats, summaries, fusion):
        model, tokenizer = convert(fusion=fusion, scl_weight=0.1, dropout=0.0)
        batch = tokenizer(chats, text_target=summaries, padding=True, return_tensors="pt")
        on_gpu = copy.deepcopy(model).cuda()
        loss = model.train()(**batch).loss
        loss.backward()
        on_gpu.train()(**batch.to("cuda")).loss.backward()
        for ours, theirs in zip(on_gpu.parameters(), model.parameters(), strict=True):
            torch.testing.assert_close(ours.grad.cpu(), theirs.grad, atol=1e-3, rtol=1e-2)
        with torch.autocast("cuda", torch.bfloat16):
            assert on_gpu(**batch).loss.item() == pytest.approx(loss.item(), rel=0.02)

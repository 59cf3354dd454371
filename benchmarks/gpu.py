"""The fast decoder against stock `generate` on a GPU, in bfloat16, with random weights at BART-large's shape.

Random weights never stop, so every summary is held to 30 tokens. Nothing is downloaded.

    python benchmarks/gpu.py
"""

import statistics
import time

import torch
from transformers import BartConfig, BartForConditionalGeneration

from finds_hf import FinDSConfig, FinDSForConditionalGeneration
from finds_hf.conversion import dialogue_generation_config

LENGTH = {"min_new_tokens": 30, "max_new_tokens": 30, "max_length": None}
TURN_TOKENS = 14


def random_batch(size: int, tokens: int) -> dict:
    lengths = torch.randint(tokens * 2 // 3, tokens * 4 // 3, (size, 1)).clamp(max=1024)
    places = torch.arange(int(lengths.max())).expand(size, -1)
    turns = places // TURN_TOKENS
    batch = {
        "input_ids": torch.randint(4, 50000, places.shape).masked_fill(places >= lengths, 1),
        "attention_mask": (places < lengths).long(),
        "turn_ids": turns,
        "speaker_ids": turns % 2,
        "topic_links": torch.randint(2, (size, int(turns.max()) + 1, int(turns.max()) + 1)),
    }
    return {name: tensor.cuda() for name, tensor in batch.items()}


def seconds(model, batches: list[dict]) -> float:
    """The median over batches of different lengths, after a first that warms up."""
    times = []
    for batch in batches:
        torch.cuda.synchronize()
        started = time.perf_counter()
        model.generate(**batch, **LENGTH)
        torch.cuda.synchronize()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def main() -> None:
    torch.manual_seed(0)
    with torch.device("cuda"):
        ours = FinDSForConditionalGeneration(FinDSConfig()).bfloat16().eval()
        stock = BartForConditionalGeneration(BartConfig()).bfloat16().eval()
    ours.generation_config = stock.generation_config = dialogue_generation_config(ours.config)
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}\n")
    print("| Batch | Source tokens | Stock, ms | FinDS, ms | Ratio |\n|---|---|---|---|---|")
    for size, tokens in ((1, 150), (64, 150), (1, 750), (64, 750)):
        batches = [random_batch(size, tokens) for _ in range(6)]
        plain = [{name: batch[name] for name in ("input_ids", "attention_mask")} for batch in batches]
        # The first pass over a shape pays for choosing kernels, so stock gets its second.
        slow, fast = min(seconds(stock, plain), seconds(stock, plain)), seconds(ours, batches)
        print(f"| {size} | {tokens} | {slow * 1e3:.0f} | {fast * 1e3:.0f} | {slow / fast:.1f}x |", flush=True)


if __name__ == "__main__":
    main()

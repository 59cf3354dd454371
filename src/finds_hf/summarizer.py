"""Load a model once, and summarize."""

from collections.abc import Sequence
from typing import Any, overload

import torch

from finds_hf.hub.adapters import load_model
from finds_hf.hub.int8_cache import load_int8
from finds_hf.hub.loading import ModelName, locate
from finds_hf.modeling.inference_copy import InferenceCopy, fast_precision
from finds_hf.modeling.summary_writer import SummaryWriter
from finds_hf.summary import Summary
from finds_hf.tokenization.dialogues import Dialogue, as_batch


class Summarizer:
    """Summarizes conversations of any length. Threads may share one.

    It decodes in int8 on a CPU and bfloat16 on a GPU, on a copy of `model`; with `exact`, on `model` as it is.
    """

    def __init__(self, model: Any, tokenizer: Any, exact: bool = False) -> None:
        self.model, self.tokenizer, self.exact = model, tokenizer, exact
        self._fast = InferenceCopy()

    @classmethod
    def from_pretrained(
        cls,
        name: ModelName | None = None,
        *,
        exact: bool = False,
        device: str | torch.device | None = None,
        quick_start: bool = False,
    ) -> "Summarizer":
        """`name` is a checkpoint or an adapter, as a folder or a Hub id. Without one, the default model is used.

        `quick_start` is for a process that will summarize one chat: it loads sooner and writes the same, more slowly.
        """
        device = _usable_device(device)
        precision = torch.float32 if exact else fast_precision(device)
        model, tokenizer = load_int8(locate(name), not quick_start) if precision == torch.int8 else load_model(name)
        return cls(model if precision == torch.int8 else model.to(device, precision), tokenizer, exact=True)

    @overload
    def summarize(self, dialogues: str, **options: Any) -> Summary: ...  # type: ignore[overload-overlap]
    @overload
    def summarize(self, dialogues: Dialogue | Sequence[Dialogue], **options: Any) -> Any: ...
    def summarize(
        self,
        dialogues: Dialogue | Sequence[Dialogue],
        *,
        last: int | None = None,
        length: str = "medium",
        **options: Any,
    ) -> Summary | list[Summary]:
        """One `Summary` for one dialogue, and a list for several.

        Args:
            last: read only the latest turns.
            length: "short", "medium" or "long".
            options: `evidence=True` cites the turns behind each sentence, and `progress=True` shows a bar on a
                terminal. Any other is a setting of `generate`, such as `num_beams`.
        """
        batch, several = as_batch(dialogues)
        summaries = self.summarize_plans(self.tokenizer.reading_plans(batch, last, length), **options)
        return summaries if several else summaries[0]

    def summarize_plans(self, plans: Sequence[Any], **options: Any) -> list[Summary]:
        """For callers who make each of `tokenizer.reading_plans` themselves, to go on past a dialogue it refuses."""
        return [Summary.from_dict(result) for result in self.writer.summarize(plans, **options)]

    def log_likelihood(self, dialogues: Sequence[Dialogue], summaries: Sequence[str]) -> list[float]:
        """The log-probability of each summary given its dialogue, which must fit the model's window."""
        return self.writer.log_likelihood(dialogues, summaries)

    @property
    def writer(self) -> SummaryWriter:
        return SummaryWriter(self.model if self.exact else self._fast.of(self.model), self.tokenizer)


def _usable_device(name: str | torch.device | None) -> torch.device:
    try:
        return torch.empty(0, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (RuntimeError, AssertionError) as error:  # torch asserts where it was built without the device.
        raise ValueError(f"This machine has no device {name}. Give `cpu`, or leave the device out.") from error

"""`pipeline("summarization", model=..., trust_remote_code=True)`."""

from collections.abc import Sequence
from typing import Any

from transformers import Pipeline

from .inference_copy import InferenceCopy
from .summary_writer import SummaryWriter

_READING = ("last", "length")


class FinDSPipeline(Pipeline):
    """Takes one dialogue or many, and gives a list with one dictionary for each, whose `summary_text` is the summary.

    Options are those of `Summarizer.summarize`, with `exact=True` to decode in the model's own precision.
    """

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._fast = InferenceCopy()

    def __call__(self, inputs: Any, **options: Any) -> list[dict[str, Any]]:
        # The stock loop would batch by padding each input alone, which cannot handle sections or topic links.
        reading, writing, _ = self._sanitize_parameters(**options)
        plans = self.preprocess(inputs, **self._preprocess_params | reading)
        return self.postprocess(self._forward(plans, **self._forward_params | writing))

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        options |= options.pop("generate_kwargs", {})
        for unneeded in ("batch_size", "num_workers", "truncation"):  # Batches size themselves, and nothing is cut.
            options.pop(unneeded, None)
        return {name: options.pop(name) for name in _READING if name in options}, options, {}

    def preprocess(self, dialogues: Any, **reading: Any) -> Sequence[Any]:
        return self.tokenizer.reading_plans(dialogues, **reading)

    def _forward(self, plans: Sequence[Any], exact: bool = False, **writing: Any) -> list[dict[str, Any]]:
        model = self.model if exact else self._fast.of(self.model)
        return SummaryWriter(model, self.tokenizer).summarize(plans, **writing)

    def postprocess(self, results: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [{"summary_text": result.pop("summary"), **result} for result in results]

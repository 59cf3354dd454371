"""Loading a model as quickly as a short-lived process can."""

import gc
from typing import TYPE_CHECKING

from finds_hf.cli.terminal import show_progress_notes

if TYPE_CHECKING:
    from finds_hf.summarizer import Summarizer


def load_summarizer(
    name: str | None, exact: bool = False, device: str | None = None, quick_start: bool = False
) -> "Summarizer":
    show_progress_notes()
    gc.disable()  # Importing Transformers makes a million lasting objects, which the collector would walk many times.
    try:
        from finds_hf.summarizer import Summarizer

        return Summarizer.from_pretrained(name, exact=exact, device=device, quick_start=quick_start)
    finally:
        gc.freeze()
        gc.enable()

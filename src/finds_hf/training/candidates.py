"""The starting model's own summaries of the training dialogues, scored for the ranking loss."""

import logging
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from accelerate import PartialState

from finds_hf.evaluation.protocols import score_summaries
from finds_hf.hub.loading import read_json
from finds_hf.progress import Progress
from finds_hf.summarizer import Summarizer
from finds_hf.tokenization.endings import CUT
from finds_hf.tokenization.passages import Passage
from finds_hf.tokenization.stand_ins import StandIns
from finds_hf.training.examples import Example, Examples
from finds_hf.training.ranking import Candidate
from finds_hf.training.run_folder import candidates_file, write_json

logger = logging.getLogger(__name__)

_ROWS_A_FILE = 256


def find_candidates(
    training: Examples, counts: Sequence[int], start: Path, output: Path, args: Any
) -> dict[int, list[Candidate]]:
    """Up to `counts[row]` for each example. The processes share the work, and a rerun finds it in `output`."""
    parts = []
    for count in sorted(set(counts) - {0}):
        # A dialogue that was cut to the window has no fair score against its whole summary.
        rows = [r for r, e in enumerate(training.examples) if counts[r] == count and e.source_tokens < training.window]
        parts += [(count, rows[first : first + _ROWS_A_FILE]) for first in range(0, len(rows), _ROWS_A_FILE)]
    own = list(enumerate(parts))[args.process_index :: args.world_size]
    if own := [(number, part) for number, part in own if not candidates_file(output, number).is_file()]:
        logger.info("Writing the candidates to rank.")
        summarizer = Summarizer.from_pretrained(start, device=args.device)
        with closing(Progress("row", sum(len(rows) for _, (_, rows) in own), 0)) as progress:
            for number, (count, rows) in own:
                written = _written(summarizer, [training.examples[row] for row in rows], count)
                write_json(candidates_file(output, number), dict(zip(rows, written, strict=True)))
                progress.advance(len(rows))
    PartialState().wait_for_everyone()
    saved = (each for number in range(len(parts)) for each in read_json(candidates_file(output, number)).items())
    return {
        int(row): [Candidate(training.tokenizer(text_target=text)["input_ids"], rouge) for text, rouge in scored]
        for row, scored in saved
    }


def _written(summarizer: Summarizer, examples: Sequence[Example], count: int) -> list[Any]:
    """For each example, pairs of a summary and the mean of its ROUGE-1, -2 and -L."""
    passages = [Passage(each.turns, range(len(each.turns)), StandIns()) for each in examples]
    found, scored = summarizer.writer.candidates(passages, num_beams=count, num_return_sequences=count), []
    for example, beams in zip(examples, found, strict=True):
        texts = list(dict.fromkeys(text for text in beams if not text.endswith(CUT)))
        rouge = score_summaries(texts, [example.summary] * len(texts)).values[:, :3, 0].mean(1) / 100 if texts else []
        scored.append(list(zip(texts, rouge, strict=True)))
    return scored

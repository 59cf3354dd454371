"""From a data set to a line for each of its rows, resuming where an earlier run was killed."""

import logging
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from finds_hf.bulk.output import Output
from finds_hf.bulk.rows import DataSet, rounds, summarize_rows
from finds_hf.bulk.team import Team, Work
from finds_hf.locks import sole_writer
from finds_hf.progress import Progress, above_the_bar

logger = logging.getLogger(__name__)

ROUND_ROWS = {"cpu": 128, "gpu": 1024}  # For each process. The output is written after every round.
_FAULTS_SHOWN = 20


@dataclass(frozen=True)
class BulkJob:
    source: str
    output: Path
    dialogue_column: str | None = None
    id_column: str | None = None
    overwrite: bool = False
    model: str | None = None
    exact: bool = False
    device: str | None = None
    options: dict[str, Any] = field(default_factory=dict)  # `last`, `length` and `evidence`, as for `summarize`.


def summarize_dataset(job: BulkJob, load: Callable[[str | None, bool, str | None], Any]) -> int:
    """Returns how many rows got no summary. `load(model, exact, device)` gives a `Summarizer`."""
    team = Team()

    @cache
    def summarizer() -> Any:
        loaded = load(job.model, job.exact, team.device(job.device))
        reading = {key: value for key, value in job.options.items() if key != "evidence"}
        loaded.tokenizer.reading_plans("A: a", **reading)  # A bad option is the job's fault, not every row's.
        return loaded

    def work(rows: Any) -> list[dict[str, Any]]:
        return summarize_rows(rows, summarizer(), **job.options)

    with team.joined():
        if team.rank > 0:
            team.serve(work)
            return 0
        with team.leading(), sole_writer(job.output):
            data = DataSet.open(job.source, job.dialogue_column, job.id_column)
            if job.output.exists() and Path(job.source).exists() and job.output.samefile(job.source):
                raise ValueError(f"{job.output} is the data set itself. Choose another --output.")
            total, digest = data.survey()
            plan = {"data": digest, "model": job.model, "exact": job.exact, **job.options}
            output = Output(job.output, plan, job.overwrite)
            size = team.size * ROUND_ROWS["cpu" if summarizer().model.device.type == "cpu" else "gpu"]
            _write_all(data, total, output, size, lambda rows: team.share(rows, work))
    return output.failed


def _write_all(data: DataSet, total: int, output: Output, round_size: int, work: Work) -> None:
    output.start()
    if output.done:
        logger.info("Resuming after row %d of %d.", output.done, total)
    with closing(Progress("row", total, output.done)) as progress:
        for rows in rounds(islice(data, output.done, None), round_size):
            lines = work(rows)
            faults = [line for line in lines if "error" in line][: max(0, _FAULTS_SHOWN - output.failed)]
            output.append(lines)
            with above_the_bar():
                for line in faults:
                    logger.warning("%s, row %d: %s", data.source, line["row"], line["error"])
            progress.advance(len(rows))
    output.finish()
    failures = f" The other {output.failed} have an `error` there." if output.failed else ""
    logger.info("Summarized %d of %d rows into %s.%s", output.done - output.failed, total, output.path, failures)

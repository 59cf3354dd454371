"""The processes that a launcher started. The first reads and writes; all of them work."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

Work = Callable[[Sequence[Any]], list[Any]]

_PATIENCE = timedelta(days=1)  # The others wait while the first surveys the data.


class Team:
    def __init__(self) -> None:
        self.size, self.rank = int(os.environ.get("WORLD_SIZE", 1)), int(os.environ.get("RANK", 0))
        self._group: Any = None

    @contextmanager
    def joined(self) -> Iterator[None]:
        if self.size == 1:
            yield
            return
        from torch import distributed

        distributed.init_process_group("gloo", timeout=_PATIENCE)  # Only text passes, whatever the devices.
        # Modules imported later keep the default group alive, and threads that it has used can abort the exit.
        self._group = distributed.new_group(timeout=_PATIENCE)
        try:
            yield
        finally:
            self._group = None
            distributed.destroy_process_group()

    def device(self, chosen: str | None) -> str | None:
        """Each process's own GPU, where there are several."""
        if self.size == 1 or chosen not in (None, "cuda"):
            return chosen
        import torch

        if not torch.cuda.is_available():
            return chosen
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())
        return f"cuda:{torch.cuda.current_device()}"

    def share(self, items: Sequence[Any], work: Work) -> list[Any]:
        """In the first process: `work(items)`, done by all."""
        if self.size == 1:
            return work(items)
        done = self._exchange([items[rank :: self.size] for rank in range(self.size)], work)
        return [done[place % self.size][place // self.size] for place in range(len(items))]

    @contextmanager
    def leading(self) -> Iterator[None]:
        """In the first process: let the others go once the work is done or refused."""
        try:
            yield
        except (ValueError, OSError):
            self._dismiss()
            raise
        self._dismiss()

    def serve(self, work: Work) -> None:
        """In the other processes: do each share, until dismissed."""
        while self._exchange(None, work):
            pass

    def _dismiss(self) -> None:
        if self.size > 1:
            self._exchange([None] * self.size, list)

    def _exchange(self, shares: list[Any] | None, work: Work) -> list[Any]:
        from torch import distributed

        own, done = [None], [None] * self.size
        distributed.scatter_object_list(own, shares, src=0, group=self._group)
        if own[0] is None:
            return []
        distributed.gather_object(work(own[0]), done if self.rank == 0 else None, dst=0, group=self._group)
        return done

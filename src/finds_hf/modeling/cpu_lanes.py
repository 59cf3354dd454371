"""Two batches at once, each on half of torch's threads.

Decoding alternates between arithmetic, reading memory and Python. Two lanes overlap these, where one would wait.
"""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any, TypeVar

import torch

from .linear_kernels import is_int8

T = TypeVar("T")

_FEWEST_DIALOGUES = 8  # Below this, reading the weights twice costs what the overlap gains.
_lane = threading.local()


def lane_count(model: Any, dialogues: int) -> int:
    """Only int8 is quick enough at arithmetic to gain."""
    gains = is_int8(model.lm_head) and dialogues >= _FEWEST_DIALOGUES
    return 2 if gains and torch.get_num_threads() % 2 == 0 else 1


def run_in_lanes(work: Callable[[T], None], jobs: Iterable[T], lanes: int) -> None:
    if lanes == 1:
        for job in jobs:
            work(job)
        return
    threads, abandoned = torch.get_num_threads(), threading.Event()
    with ThreadPoolExecutor(lanes, initializer=_open_lane, initargs=(threads // lanes, threads, abandoned)) as pool:
        try:
            list(pool.map(work, jobs))
        finally:
            abandoned.set()


def stop_if_abandoned() -> None:
    """Ctrl-C reaches only the caller's thread, which would otherwise wait for whole batches."""
    if hasattr(_lane, "abandoned") and _lane.abandoned.is_set():
        raise CancelledError


def _open_lane(share: int, threads: int, abandoned: threading.Event) -> None:
    _lane.abandoned = abandoned
    torch.get_num_threads()  # A thread's first use of torch resets its count, so that must come first.
    torch.set_num_threads(share)
    # That call also set the count that new threads start with. Another thread can put it back without changing ours.
    restorer = threading.Thread(target=torch.set_num_threads, args=(threads,))
    restorer.start()
    restorer.join()

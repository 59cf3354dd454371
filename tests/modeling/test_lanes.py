import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest
import torch

from finds_hf import Summarizer
from finds_hf.modeling.cpu_lanes import lane_count, run_in_lanes, stop_if_abandoned
from finds_hf.modeling.linear_kernels import activation_levels


@pytest.fixture(autouse=True)
def two_threads():
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(threads)


def test_lanes_share_the_threads_and_leave_every_other_count_alone():
    both, counts = threading.Barrier(2, timeout=30), []

    def work(_):
        both.wait()
        counts.append(torch.get_num_threads())

    run_in_lanes(work, range(2), 2)
    with ThreadPoolExecutor(1) as pool:
        assert (counts, torch.get_num_threads(), pool.submit(torch.get_num_threads).result()) == ([1, 1], 2, 2)


def test_a_failure_stops_the_other_lane_and_reaches_the_caller():
    both, stopped = threading.Barrier(2, timeout=30), threading.Event()

    def work(job):
        both.wait()
        if job == 0:
            raise ValueError("bad input")
        for _ in range(3000):
            try:
                stop_if_abandoned()
            except CancelledError:
                stopped.set()
                return
            stopped.wait(0.01)

    with pytest.raises(ValueError, match="bad input"):
        run_in_lanes(work, range(2), 2)
    assert stopped.is_set()


@pytest.mark.skipif(not activation_levels(), reason="this processor has no int8 kernel")
def test_summaries_from_two_lanes_come_in_order(model, tokenizer, chats, summaries):
    summarizer = Summarizer(model, tokenizer)
    assert lane_count(summarizer.writer.model, 3 * len(chats)) == 2
    assert [summary.text for summary in summarizer.summarize(chats * 3)] == summaries * 3

from hypothesis import given, settings
from hypothesis import strategies as st

from finds_hf.training.batching import LengthSampler
from finds_hf.training.examples import take

LENGTHS = st.lists(st.tuples(st.integers(3, 1024), st.integers(3, 99)), min_size=1, max_size=60)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(LENGTHS, st.integers(1, 4), st.integers(1, 4))
def test_each_row_comes_once_in_an_order_that_devices_do_not_change(lengths, at_once, accumulation):
    alone, shared = (LengthSampler(lengths, at_once * accumulation, 0, lambda: 0, each) for each in (1, at_once))
    assert sorted(alone) == list(range(len(lengths)))
    assert list(shared) == [*alone, *[None] * (len(shared) - len(lengths))]
    assert len(shared) % at_once == 0 and len(shared) - len(lengths) < at_once


def test_the_order_changes_with_the_epoch_and_only_then():
    orders = [list(LengthSampler([(n, 3) for n in range(42)], 4, 0, lambda s=step: s)) for step in (0, 10, 11)]
    assert orders[0] == orders[1] != orders[2]


def test_there_is_next_to_no_padding():
    lengths = [(20 + n * 37 % 400, 10 + n * 11 % 50) for n in range(1600)]
    order = list(LengthSampler(lengths, 16, 0, lambda: 0))
    for side, most in ((0, 1.02), (1, 1.2)):
        padded = sum(4 * max(lengths[index][side] for index in order[n : n + 4]) for n in range(0, 1600, 4))
        assert padded < most * sum(length[side] for length in lengths)


def test_stages_share_out_the_rows_and_wrap_round():
    rows = list(range(10))
    assert sorted(take(rows, 0, 4) + take(rows, 4, 6)) == rows
    assert take(rows, 8, 5) == take(rows, 8, 2) + take(rows, 0, 3)

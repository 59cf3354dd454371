"""Real processes: launchers over gloo on loopback, and `kill -9`."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from finds_hf.cli import main

pytestmark = pytest.mark.slow

CONFIGS = Path(__file__).parents[2] / "examples" / "accelerate"
FINDS = ("-m", "finds_hf")
# Two epochs of three steps, the last of which does not divide among two processes.
RUN = ("--epochs", 2, "--save-steps", 2, "--learning-rate", 1e-3)
SCL = ("--scl-weight", 0.5, "--label-smoothing", 0.1)

# `finds`, except that one process is killed when it is about to call a method for the nth time.
DOOMED = """
import itertools, os, pkgutil, signal, sys
from finds_hf.bulk.run import ROUND_ROWS
from finds_hf.cli import main

rank, owner, name, nth, *arguments = sys.argv[1:]
owner, calls, ROUND_ROWS["cpu"] = pkgutil.resolve_name(owner), itertools.count(1), 2
real = getattr(owner, name)

def doomed(*args, **kwargs):
    if os.environ.get("RANK", "0") == rank and next(calls) == int(nth):
        os.kill(os.getpid(), signal.SIGKILL)
    return real(*args, **kwargs)

setattr(owner, name, doomed)
sys.exit(main(arguments))
"""


@pytest.fixture
def doomed(tmp_path):
    (tmp_path / "doomed.py").write_text(DOOMED)
    return tmp_path / "doomed.py"


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def torchrun(port):
    return "-m", "torch.distributed.run", "--nproc-per-node", 2, "--master-addr", "127.0.0.1", "--master-port", port


@pytest.fixture
def accelerate(port):
    def launch(config, *options):
        usual = ("--num_processes", 2, "--main_process_ip", "127.0.0.1", "--main_process_port", port)
        return "-m", "accelerate.commands.launch", "--config_file", CONFIGS / config, *usual, *options

    return launch


def python(*commands):
    """Run these at once. Gives each one's exit status, stdout and stderr."""
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    env = os.environ | {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": loopback, "CUDA_VISIBLE_DEVICES": ""}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    started = [subprocess.Popen([sys.executable, *map(str, each)], env=env, **pipes) for each in commands]
    try:
        outputs = [process.communicate(timeout=240) for process in started]
    finally:
        for process in started:
            process.terminate()
    return [(process.returncode, *output) for process, output in zip(started, outputs, strict=True)]


def succeed(*commands):
    results = python(*commands)
    for status, out, err in results:
        assert status == 0 and out == "", err
    return "".join(err for _, _, err in results)


def checkpoints(folder):
    return {path.name: (path / "whole").exists() for path in folder.glob("checkpoint-*")}


def test_torchrun_equals_one_process_with_scl(
    torchrun, command, finds_train, assert_same_run, stage, checkpoint, eval_data, tmp_path
):
    options = (*RUN, *SCL, "--eval-data", eval_data, "--activation-checkpointing", "--micro-batch-size", 1)
    err = succeed((*torchrun, *FINDS, *command(tmp_path / "two", *options, model=checkpoint)))
    assert err.count("11 of 11 rows are usable") == 1
    one = finds_train("one", *options, model=checkpoint)
    assert_same_run(one, tmp_path / "two", 1e-4)
    scores = [[each["rouge1"] for each in stage(run)["evaluation"]["history"]] for run in (one, tmp_path / "two")]
    assert scores[0] == pytest.approx(scores[1]) and len(scores[0]) == 3


def test_two_machines_equal_one_process_without_scl(accelerate, command, finds_train, assert_same_run, tmp_path):
    arguments = (*FINDS, *command(tmp_path / "two", *RUN))
    succeed(*[(*accelerate("several_machines.yaml", "--machine_rank", rank), *arguments) for rank in (0, 1)])
    assert_same_run(finds_train("one", *RUN), tmp_path / "two", 1e-4)


def test_two_processes_rank_as_one_does(torchrun, command, finds_train, assert_same_run, checkpoint, data, tmp_path):
    options = (*RUN, "--data", data, data, data, "--rows", 4, 4, 3, "--candidates", 4, 0, 3)
    succeed((*torchrun, *FINDS, *command(tmp_path / "two", *options, model=checkpoint)))
    assert_same_run(finds_train("one", *options, model=checkpoint), tmp_path / "two", 1e-4)


def test_a_run_killed_between_saves_resumes_on_two_processes(
    doomed, accelerate, command, finds_train, assert_same_run, tmp_path
):
    options = (*RUN, *SCL, "--lora-rank", 2, "--frozen-layers", 1)
    arguments = command(tmp_path / "killed", *options)
    ((status, _, err),) = python((doomed, 0, "finds_hf:FinDSTrainer", "training_step", 6, *arguments))
    assert status == -signal.SIGKILL and checkpoints(tmp_path / "killed") == {"checkpoint-4": True}, err
    assert "Resuming from" in succeed((*accelerate("several_gpus.yaml"), *FINDS, *arguments))
    assert_same_run(finds_train("unbroken", *options), tmp_path / "killed", 1e-4)


def test_a_checkpoint_that_one_process_did_not_finish_is_not_used(
    doomed, torchrun, command, finds_train, assert_same_run, tmp_path, capsys
):
    arguments = command(tmp_path / "killed", *RUN)
    ((_, _, err),) = python((*torchrun, doomed, 1, "finds_hf:FinDSTrainer", "_save_rng_state", 2, *arguments))
    (tmp_path / "killed" / "checkpoint-4").mkdir(exist_ok=True)  # The first process may not have got so far.
    assert checkpoints(tmp_path / "killed") == {"checkpoint-2": True, "checkpoint-4": False}, err
    assert_same_run(finds_train("unbroken", *RUN), finds_train("killed", *RUN), 1e-4)
    assert "checkpoint-2." in capsys.readouterr().err


@pytest.fixture
def one_thread():
    """As the child processes have. Another count rounds sums differently."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.mark.usefixtures("one_thread")
def test_a_run_killed_in_the_middle_of_a_save_resumes_exactly(doomed, command, finds_train, assert_same_run, tmp_path):
    options = (*RUN, "--dropout", 0.1)
    arguments = command(tmp_path / "killed", *options)
    ((status, _, err),) = python((doomed, 0, "finds_hf:FinDSTrainer", "_save_optimizer_and_scheduler", 2, *arguments))
    assert status == -signal.SIGKILL, err
    assert checkpoints(tmp_path / "killed") == {"checkpoint-2": True, "checkpoint-4": False}
    assert_same_run(finds_train("unbroken", *options), finds_train("killed", *options), 1e-6)


def test_a_killed_data_set_resumes_on_two_processes(doomed, accelerate, rows, write_rows, checkpoint, tmp_path):
    data = write_rows([{"id": f"chat-{n}", **row} for n, row in enumerate(rows)])
    arguments = ("summarize", "--dataset", data, "--model", checkpoint, "--output")
    ((status, _, err),) = python((doomed, 0, "finds_hf:Summarizer", "summarize_plans", 2, *arguments, tmp_path / "two"))
    assert status == -signal.SIGKILL and len((tmp_path / "two").read_text().splitlines()) == 2, err
    # Were the second process's share never summarized, it would not die here.
    launch = accelerate("several_gpus.yaml")
    python((*launch, doomed, 1, "finds_hf:Summarizer", "summarize_plans", 2, *arguments, tmp_path / "two"))
    assert len((tmp_path / "two").read_text().splitlines()) == 6
    assert "Resuming after row 6 of 11" in succeed((*launch, *FINDS, *arguments, tmp_path / "two"))
    assert main(list(map(str, (*arguments, tmp_path / "one")))) == 0
    assert (tmp_path / "two").read_text() == (tmp_path / "one").read_text()
    assert [json.loads(line)["id"] for line in (tmp_path / "two").open()] == [f"chat-{n}" for n in range(11)]


def test_a_refused_data_set_lets_the_other_processes_go(torchrun, data, eval_data):
    ((status, _, err),) = python((*torchrun, *FINDS, "summarize", "--dataset", data, "--output", eval_data))
    assert status == 1 and err.count("already exists") == 1 and "RuntimeError" not in err

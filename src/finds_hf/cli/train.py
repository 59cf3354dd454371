import argparse
import ctypes
import gc
import os
import platform
from dataclasses import fields

from finds_hf.cli.push import add_visibility_argument, check_before_training, publish_after_training
from finds_hf.cli.terminal import show_progress_notes
from finds_hf.training.settings import TrainingSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", required=True, metavar="DIR", help="where the model goes; a rerun resumes there")
    parser.add_argument("--overwrite", action="store_true", help="start afresh in a folder that is in use")
    parser.add_argument("--preset", help="`paper`, or a TOML file of the options below, which they override")
    parser.add_argument("--push-to-hub", metavar="REPO", help="publish the finished model, as `finds push` does")
    add_visibility_argument(parser)
    for option in fields(TrainingSettings):
        about = dict(option.metadata)
        if about["type"] is bool:
            about = {"action": argparse.BooleanOptionalAction, "help": about["help"]}
        elif option.default not in (None, ()):
            about["help"] += f" (default: {option.default})"
        parser.add_argument("--" + option.name.replace("_", "-"), default=argparse.SUPPRESS, **about)


def run(args: argparse.Namespace) -> None:
    given = {option.name: getattr(args, option.name) for option in fields(TrainingSettings) if option.name in args}
    settings = TrainingSettings.from_preset(args.preset, **given)
    is_first = os.environ.get("RANK", "0") == "0"  # Under a launcher, the others would only repeat the first process.
    if is_first:
        show_progress_notes()
        check_before_training(args)
    keep_freed_memory()

    import torch.distributed

    from finds_hf.training.run import train

    try:
        train(settings, args.output, args.overwrite)
    finally:
        if torch.distributed.is_initialized():
            gc.collect()  # DDP holds the group, whose threads can abort the process if they live until its exit.
            torch.distributed.destroy_process_group()
    if is_first:
        publish_after_training(args)


def keep_freed_memory() -> None:
    """Stop glibc from returning each step's activations to the kernel, only to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_max, 0)
        libc.mallopt(trim_threshold, 2**31 - 1)

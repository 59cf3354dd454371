"""The `finds` command. Each subcommand is a module with `add_arguments` and `run`, imported only when chosen."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from finds_hf import __version__
from finds_hf.cli.terminal import report_error

COMMANDS = {
    "summarize": "summarize chats and meetings",
    "read": "show the turns found in a transcript",
    "inspect": "draw a dialogue's structures and what the model does with them",
    "train": "fine-tune a model, fully or by LoRA",
    "evaluate": "score a model or its predictions",
    "lexicon": "build a topic lexicon",
    "export": "write a self-contained checkpoint",
    "push": "publish a checkpoint on the Hugging Face Hub",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="finds", description="Summarize conversations with FinDS.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if name in argv[:1]:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    try:
        return args.run(args) or 0
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader left early, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError) as error:
        if os.environ.get("FINDS_DEBUG"):
            raise
        report_error(error)
        return 1

import argparse

from finds_hf.cli.terminal import note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a new or empty folder")
    parser.add_argument("--model", help="the checkpoint or adapter to export (default: the built-in model)")
    parser.add_argument("--overwrite", action="store_true", help="replace a checkpoint that is in DIR")


def run(args: argparse.Namespace) -> None:
    from finds_hf.hub.export import export

    note(f"Wrote {export(args.folder, args.model, overwrite=args.overwrite)}. Its README.md shows how to load it.")

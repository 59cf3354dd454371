import argparse
from pathlib import Path

from finds_hf.cli.outputs import check_output
from finds_hf.cli.terminal import note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--conceptnet", nargs="?", const="", metavar="DUMP", help="a path or URL (default: stream the official dump)"
    )
    source.add_argument("--embeddings", metavar="MODEL", help="use this BART's word embeddings")
    parser.add_argument("--output", required=True, type=Path, metavar="FILE", help="the JSON file to write")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    parser.add_argument("--max-words", type=int, default=100, help="drop concepts that more words share (default: 100)")
    parser.add_argument("--neighbours", type=int, default=16, help="concepts for each word's embedding (default: 16)")


def run(args: argparse.Namespace) -> None:
    check_output(args.output, args.overwrite)
    if min(args.max_words, args.neighbours) < 1:
        raise ValueError("--max-words and --neighbours are counts. Give 1 or more.")
    args.output.parent.mkdir(parents=True, exist_ok=True)
    if args.embeddings:
        from finds_hf.hub.adapters import load_model
        from finds_hf.lexicons.embeddings import lexicon_from_embeddings
        from finds_hf.tokenization.topic_lexicon import TopicLexicon

        model, tokenizer = load_model(args.embeddings, lexicon=TopicLexicon({}, []))
        lexicon = lexicon_from_embeddings(model.get_input_embeddings().weight, tokenizer.get_vocab(), args.neighbours)
    else:
        from finds_hf.lexicons.conceptnet import OFFICIAL_DUMP, lexicon_from_conceptnet

        lexicon = lexicon_from_conceptnet(args.conceptnet or OFFICIAL_DUMP, args.max_words)
    lexicon.save(args.output)
    note(f"Wrote {len(lexicon.words):,} words and {len(lexicon.concepts):,} concepts to {args.output}.")

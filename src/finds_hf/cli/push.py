import argparse

from finds_hf.cli.terminal import note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repo", metavar="REPO", help="NAME or OWNER/NAME on the Hub")
    parser.add_argument("--model", help="the checkpoint or adapter to publish (default: the built-in model)")
    add_visibility_argument(parser)


def add_visibility_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--public", action="store_true", help="make a new Hub repository public (default: private)")


def run(args: argparse.Namespace) -> None:
    _publish(args.repo, args.model, args.public)


def check_before_training(args: argparse.Namespace) -> None:
    if args.push_to_hub is not None:
        from finds_hf.hub.push import check_destination

        check_destination(args.push_to_hub)
    elif args.public:
        raise ValueError("--public needs something to publish. Add --push-to-hub REPO.")


def publish_after_training(args: argparse.Namespace) -> None:
    if args.push_to_hub is not None:
        try:
            _publish(args.push_to_hub, args.output, args.public)
        except ValueError as error:
            raise ValueError(f"{error} The model is safe in {args.output}; `finds push` publishes it.") from error


def _publish(repo: str, model: str | None, public: bool) -> None:
    from finds_hf.hub.push import push

    published = push(repo, model, public=public)
    kept = ", as it was before; its settings on the Hub change that" if published.private == public else ""
    note(f"Published. The repository is {'private' if published.private else 'public'}{kept}.")
    print(published.url)

"""List, show, activate, add, export and remove models."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from beets import ui

from beetsplug.metalgenre.cli import widgets
from beetsplug.metalgenre.cli.terminal import out, plain, progress, say, warn
from beetsplug.metalgenre.context import Context
from metalcore_model.errors import ModelError
from metalcore_model.features import discogs
from metalcore_model.formats import counted, percent
from metalcore_model.model import (
    Model,
    ModelStore,
    model_file,
    new_name,
    untrained_model,
)


def add_options(parser: ArgumentParser) -> None:
    parser.set_defaults(action=_list)
    actions = parser.add_subparsers(title="actions", metavar="ACTION")

    def action(
        function: Callable[[Context, Namespace], None], name: str, summary: str
    ) -> ArgumentParser:
        own = actions.add_parser(name, help=summary, description=summary)
        own.set_defaults(action=function)
        return own

    action(_list, "list", "list the models; * marks the active one (the default)")
    show = action(_show, "show", "show a model's card, and its tree or rule")
    show.add_argument("name", nargs="?", help="a name or a file (default: the active)")
    action(_use, "use", "make a model the active one").add_argument("name")

    add = action(_add, "add", "add a model's file, or the Discogs encoder")
    add.add_argument("source", metavar=f"FILE|{discogs.NAME}")
    add.add_argument("--name", help="for a file: what to call it (default: its own)")
    add.add_argument(
        "--from",
        dest="origin",
        metavar="FOLDER",
        help="for discogs: the folder, or a mirror's address, that holds its two files",
    )
    add.add_argument(
        "-y", "--yes", action="store_true", help="for discogs: accept its licence"
    )

    export = action(_export, "export", "save a model as a file to share")
    export.add_argument("name")
    export.add_argument(
        "file", nargs="?", type=Path, default=Path(), help="default: NAME.mgmodel"
    )
    action(_remove, "remove", "delete a model").add_argument("name")


def run(context: Context, args: Namespace) -> None:
    args.action(context, args)


def _list(context: Context, args: Namespace) -> None:
    store, faults = context.models, []
    table = widgets.table("  Name", "Made", "Recipe", "Subgenres", "Accuracy")
    table.columns[2].justify, table.columns[2].no_wrap = "left", False
    for name in dict.fromkeys([*store.names, store.active]):
        try:
            cells = _summary(store.load_usable(name))
        except ModelError as error:
            cells = ["", "unusable"]
            faults.append(f"{name}: {error}")
        mark = "*" if name == store.active else " "
        table.add_row(*map(plain, (f"{mark} {name}", *cells)))
    out.print(table)
    for fault in faults:
        say(plain(fault))
    show_override(context)


def _summary(model: Model) -> list[str]:
    card = model.card
    recipe = filter(None, map(card.recipe.get, ("features", "select", "classifier")))
    accuracy = percent(card.scores.get("accuracy"))
    return [card.created, ", ".join(recipe), str(len(model.labels)), accuracy]


def _show(context: Context, args: Namespace) -> None:
    store = context.models
    model, file = store.load(args.name), store.locate(args.name or store.active)
    card, artists = model.card, len(model.card.artist_hashes)
    facts = {
        "Name": model.name + (" (active)" if file == store.path(store.active) else ""),
        "About": card.description,
        "Made": card.created,
        "Recipe": ", ".join(f"{key}: {value}" for key, value in card.recipe.items()),
        "Analyses": ", ".join(model.feature_keys),
        "Trained on": counted(artists, "artist") if artists else "",
        "Confidence": f"{'calibrated' if card.calibrated else 'uncalibrated'}; "
        f"unsure below {model.min_confidence:.2f}",
        "Gate": f"not metal below {model.min_metal:.2f}",
        "Scores": ", ".join(f"{key} {percent(v, 1)}" for key, v in card.scores.items()),
        "File": file,
    }
    lines = [f"{heading:<12}{text}" for heading, text in facts.items() if text]
    for line in (*lines, *card.notes, ""):
        say(plain(line))
    table = widgets.table("Subgenre", "Artists", "Tracks")
    for label in model.labels:
        counts = card.artists.get(label, 0), card.tracks.get(label, 0)
        table.add_row(plain(label), *(f"{count:,}" for count in counts))
    out.print(table)
    show_workings(store, model)


def _use(context: Context, args: Namespace) -> None:
    context.models.activate(args.name)
    say(f"{context.models.active} is now the active model.")
    show_override(context)


def _add(context: Context, args: Namespace) -> None:
    if args.source.lower() == discogs.NAME:
        if args.name:
            raise ModelError("--name is for a model's file")
        name = _add_discogs(context.models, args.origin, accepted=args.yes)
    elif args.origin:
        raise ModelError(f"--from is for `models add {discogs.NAME}`")
    else:
        name = _add_file(context, Path(args.source), args.name)
    say(f"To use it: beet metalgenre models use {name}")


def _add_file(context: Context, file: Path, name: str | None) -> str:
    store, model = context.models, model_file.load(file)
    store.feature_sets(model)
    if not model.card.is_from(context.library_id):
        # Without the id, `load_to_score` cannot take it for one that was trained here
        # before the library moved.
        model = replace(model, card=replace(model.card, library=None))
    try:
        name = new_name(model.name if name is None else name)
    except ModelError as error:
        raise ModelError(f"{error}; choose a name with --name") from error
    say(save_model(store, replace(model, name=name)))
    return name


def _add_discogs(store: ModelStore, origin: str | None, *, accepted: bool) -> str:
    from metalcore_model.features import discogs_download  # imports requests

    out.print(discogs.LICENCE)
    origin = discogs.ADDRESS if origin is None else origin
    with ExitStack() as stack:
        source = Path(origin).expanduser()
        if origin.lower().startswith(("https://", "http://")):
            say(plain(f"About 18 MB will come from {origin}; --yes accepts at once."))
            if not (accepted or ui.input_yn("Accept the licence (y/n)?", require=True)):
                raise ModelError("nothing was downloaded")
            source = stack.enter_context(discogs_download.downloaded(origin, progress))
        network = discogs_download.install(
            source, store.encoders, store.needing_discogs()
        )
    encoder = network.encoder(store.encoders)
    store.overwrite(untrained_model(encoder, model_file.load_shipped()))
    say(f"Added {discogs.NAME}, with the SHA-256 {network.sha256}.")
    if network.sha256 == discogs.PUBLISHED_SHA256:
        say("That is the published file.")
    else:
        warn(
            "that is not the published file, whose SHA-256 is "
            f"{discogs.PUBLISHED_SHA256}. Unless you meant that, fetch it again."
        )
    say("Its confidence is uncalibrated; `train --features discogs` calibrates it.")
    return discogs.NAME


def _export(context: Context, args: Namespace) -> None:
    model = context.models.load(context.models.known_name(args.name))
    file = args.file
    if file.is_dir():
        file /= model.name + model_file.SUFFIX
    if file.exists():
        raise ModelError(f"{file} already exists")
    model_file.save(model, file)
    say(plain(f"Saved {file}. Others add it with: beet metalgenre models add FILE"))


def _remove(context: Context, args: Namespace) -> None:
    store, active = context.models, context.models.active
    say(f"Removed {store.remove(args.name)}.")
    if store.active != active:
        say(f"{store.active} is now the active model.")
    show_override(context)


def show_workings(store: ModelStore, model: Model, limit: int | None = None) -> None:
    """Print the selected features, and a tree or rule of up to `limit` lines."""
    stage = model.subgenres
    columns = [name for each in store.feature_sets(model) for name in each.columns]
    used = [columns[column] for column in stage.columns]
    if selector := model.card.recipe.get("select"):
        say("")
        say(plain(f"{selector} chose {counted(len(used), 'feature')}:"))
        out.print(plain(", ".join(used)))
    describe = getattr(stage.classifier, "describe", None)
    if describe and (lines := describe(used).splitlines()):
        say("")
        for line in lines[:limit]:
            say(plain(line))
        if more := len(lines) - len(lines[:limit]):
            say(f"... {more:,} more lines: beet metalgenre models show {model.name}")


def save_model(store: ModelStore, model: Model) -> str:
    """Store a model, and return a line on what became of any other of its name."""
    predecessor = store.save(model)
    kept = f" The previous one is kept as {predecessor}." if predecessor else ""
    return f"Saved as {model.name}.{kept}"


def show_override(context: Context) -> None:
    """Point out a `model` option that makes the active model count for nothing."""
    configured = context.settings.model
    if configured and configured.strip().lower() != context.models.active:
        say(plain(f"Your option `model: {configured}` overrides the active model."))

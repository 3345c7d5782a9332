"""List, show, activate, add, export and remove models."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from beets import ui
from rich.table import Table

from beetsplug.metalgenre.cli import widgets
from beetsplug.metalgenre.cli.terminal import out, plain, progress, say, warn
from metalcore_model.errors import ModelError
from metalcore_model.features import discogs
from metalcore_model.formats import counted, percent
from metalcore_model.model import model_file, new_name, untrained_model

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from beetsplug.metalgenre.context import Context
    from metalcore_model.model import Model, ModelStore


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
    store = context.models
    show_list({name: _usable(store, name) for name in store.names}, store.active)
    show_override(context.settings.model, store.active)


def _usable(store: ModelStore, name: str) -> Model | ModelError:
    try:
        model = store.load(name)
        store.feature_sets(model)
    except ModelError as error:
        return error
    return model


def _show(context: Context, args: Namespace) -> None:
    store = context.models
    model = store.load(args.name)
    file = store.locate(args.name or store.active)
    show_card(model, file, active=file == store.path(store.active))
    sets = store.feature_sets(model)
    show_workings(model, [column for each in sets for column in each.columns])


def _use(context: Context, args: Namespace) -> None:
    context.models.activate(args.name)
    say(f"{context.models.active} is now the active model.")
    show_override(context.settings.model, context.models.active)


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
    show_saved(name, store.save(replace(model, name=name)))
    return name


def _add_discogs(store: ModelStore, origin: str | None, *, accepted: bool) -> str:
    from metalcore_model.features import discogs_download

    out.print(discogs.LICENCE)
    origin = discogs.ADDRESS if origin is None else origin
    needed_by = _trained_on_discogs(store)
    if origin.lower().startswith(("https://", "http://")):
        _ask_to_download(origin, accepted=accepted)
        with discogs_download.downloaded(origin, progress) as source:
            network = discogs_download.install(source, store.encoders, needed_by)
    else:
        source = Path(origin).expanduser()
        network = discogs_download.install(source, store.encoders, needed_by)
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


def _trained_on_discogs(store: ModelStore) -> list[str]:
    models = (_usable(store, name) for name in store.names if name != discogs.NAME)
    return [
        model.name
        for model in models
        if not isinstance(model, ModelError) and discogs.NAME in model.features
    ]


def _ask_to_download(address: str, *, accepted: bool) -> None:
    say(plain(f"About 18 MB will be downloaded from {address}"))
    try:
        accepted = accepted or ui.input_yn("Accept and download (y/n)?", require=True)
    except ui.UserError as error:
        raise ModelError("nothing was downloaded; --yes accepts the licence") from error
    if not accepted:
        raise ModelError("nothing was downloaded")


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
    store = context.models
    name = store.known_name(args.name)
    was_active = name == store.active
    if name == discogs.NAME:
        _remove_discogs_encoder(store)
    store.remove(name)
    say(f"Removed {name}.")
    if was_active:
        say(f"{store.active} is now the active model.")
    show_override(context.settings.model, store.active)


def _remove_discogs_encoder(store: ModelStore) -> None:
    from metalcore_model.features import discogs_download

    if needed_by := _trained_on_discogs(store):
        raise ModelError(
            f"first remove the models that need its encoder: {', '.join(needed_by)}"
        )
    discogs_download.uninstall(store.encoders)


def show_list(models: Mapping[str, Model | ModelError], active: str) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in ("", "Name", "Made", "Recipe"):
        table.add_column(heading, overflow="fold")
    for heading in ("Subgenres", "Accuracy"):
        table.add_column(heading, justify="right")
    for name, model in models.items():
        cells = ("", "unusable") if isinstance(model, ModelError) else _summary(model)
        table.add_row("*" if name == active else "", name, *map(plain, cells))
    out.print(table)
    for name, model in models.items():
        if isinstance(model, ModelError):
            say(plain(f"{name}: {model}"))
    if active not in models:
        say(plain(f"The active model, {active}, is missing: choose one with `use`."))


def show_card(model: Model, file: Path, *, active: bool) -> None:
    card, artists = model.card, len(model.card.artist_hashes)
    facts = {
        "Name": model.name + (" (active)" if active else ""),
        "About": card.description,
        "Made": card.created,
        "Recipe": ", ".join(f"{key}: {value}" for key, value in card.recipe.items()),
        "Analyses": ", ".join(model.feature_keys),
        "Trained on": counted(artists, "artist") if artists else "",
        "Confidence": f"{'calibrated' if card.calibrated else 'uncalibrated'}; "
        f"unsure below {model.min_confidence:.2f}",
        "Gate": f"not metal below {model.min_metal:.2f}",
    }
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for heading, text in facts.items():
        if text:
            table.add_row(heading, plain(text))
    for row, (name, share) in enumerate(card.scores.items()):
        table.add_row("" if row else "Scores", plain(f"{percent(share, 1):>6} {name}"))
    out.print(table)
    say(plain(f"File        {file}"))
    for note in card.notes:
        out.print(plain(note))
    say("")
    out.print(_classes(model))


def show_workings(
    model: Model, columns: Sequence[str], limit: int | None = None
) -> None:
    """The features that a selector chose, and a tree or rule, up to `limit` lines."""
    stage = model.subgenres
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


def show_saved(name: str, predecessor: str | None) -> None:
    kept = f" The previous {name} is kept as {predecessor}." if predecessor else ""
    say(f"Saved as {name}.{kept}")


def show_override(configured: str | None, active: str) -> None:
    if configured and configured.strip().lower() != active:
        say(
            plain(
                f"But your configuration says `model: {configured}`, which overrides "
                "the active model."
            )
        )


def _summary(model: Model) -> tuple[str, ...]:
    parts = map(model.card.recipe.get, ("features", "select", "classifier"))
    return (
        model.card.created,
        ", ".join(filter(None, parts)),
        str(len(model.labels)),
        percent(model.card.scores.get("accuracy")),
    )


def _classes(model: Model) -> Table:
    table = widgets.table("Subgenre", "Artists", "Tracks")
    for label in model.labels:
        counts = model.card.artists.get(label, 0), model.card.tracks.get(label, 0)
        table.add_row(plain(label), *(f"{count:,}" for count in counts))
    return table

"""List, show, activate, add, export and remove models."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from beets import ui

from beetsplug.metalgenre.terminal import out, plain, progress, say
from beetsplug.metalgenre.views import models as views
from metalcore_model import discogs
from metalcore_model.errors import ModelError
from metalcore_model.model import model_file
from metalcore_model.model.model_store import new_name

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from beetsplug.metalgenre.context import Context
    from metalcore_model.model import Model
    from metalcore_model.model.model_store import ModelStore


def add_options(parser: ArgumentParser) -> None:
    parser.set_defaults(action=_list)
    actions = parser.add_subparsers(title="actions", metavar="ACTION")

    def action(function: object, name: str, summary: str) -> ArgumentParser:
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
    views.show_list({name: _usable(store, name) for name in store.names}, store.active)
    views.show_override(context.settings.model, store.active)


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
    views.show_card(model, file, active=file == store.path(store.active))
    sets = store.feature_sets(model)
    views.show_workings(model, [column for each in sets for column in each.columns])


def _use(context: Context, args: Namespace) -> None:
    context.models.activate(args.name)
    say(f"{context.models.active} is now the active model.")
    views.show_override(context.settings.model, context.models.active)


def _add(context: Context, args: Namespace) -> None:
    if args.source.lower() == discogs.NAME:
        if args.name:
            raise ModelError("--name is for a model's file")
        name = _add_discogs(context.models, args.origin, accepted=args.yes)
    elif args.origin:
        raise ModelError(f"--from is for `models add {discogs.NAME}`")
    else:
        name = _add_file(context.models, Path(args.source), args.name)
    say(f"To use it: beet metalgenre models use {name}")


def _add_file(store: ModelStore, file: Path, name: str | None) -> str:
    model = model_file.load(file)
    store.feature_sets(model)
    try:
        name = new_name(model.name if name is None else name)
    except ModelError as error:
        raise ModelError(f"{error}; choose a name with --name") from error
    views.show_saved(name, store.save(replace(model, name=name)))
    return name


def _add_discogs(store: ModelStore, origin: str | None, *, accepted: bool) -> str:
    from metalcore_model.discogs import install
    from metalcore_model.discogs.model import untrained_model

    out.print(discogs.LICENCE)
    origin = discogs.ADDRESS if origin is None else origin
    if origin.lower().startswith(("https://", "http://")):
        _ask_to_download(origin, accepted=accepted)
        network = install.install_from_address(origin, store.encoders, progress)
    else:
        network = install.install_from_folder(Path(origin).expanduser(), store.encoders)
    encoder = network.encoder(store.encoders)
    store.overwrite(untrained_model(encoder, model_file.load_shipped()))
    say(f"Added {discogs.NAME}, with the SHA-256 {network.sha256}.")
    say("Its confidence is uncalibrated; `train --features discogs` calibrates it.")
    return discogs.NAME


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
    views.show_override(context.settings.model, store.active)


def _remove_discogs_encoder(store: ModelStore) -> None:
    from metalcore_model.discogs.install import uninstall

    models = (_usable(store, name) for name in store.names if name != discogs.NAME)
    dependent = [
        model.name
        for model in models
        if not isinstance(model, ModelError) and discogs.NAME in model.features
    ]
    if dependent:
        raise ModelError(
            f"first remove the models that need its encoder: {', '.join(dependent)}"
        )
    uninstall(store.encoders)

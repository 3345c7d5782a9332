"""What a fork server imports once, so that its children run `beet` at once."""

import itertools
import os
import sys
from contextlib import suppress
from pathlib import Path

import beets.ui
import beets.ui.commands
import filelock  # noqa: F401
import mutagen
import pytest  # noqa: F401 (each child imports the main module again)
from beets.dbcore.db import Transaction

from beetsplug.metalgenre import queries
from beetsplug.metalgenre.cli import dispatch
from beetsplug.metalgenre.storage.files import id3, proof, vorbis  # noqa: F401
from beetsplug.metalgenre.tagging import importing  # noqa: F401
from metalcore_model.analysis import Analyser

KILLED = 137

for verb in ("tag", "undo", "set", "unset"):
    dispatch._module(verb)
queries._taxonomy(None)
with suppress(mutagen.MutagenError):
    mutagen.File(__file__)  # it imports its formats on first use
beets.config.read(user=False)


def run_beet(words, env, cwd, streams, prepare):
    """`streams` are the files for standard input, output and error."""
    os.environ.update(env)
    os.chdir(cwd)
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR), number)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    beets.config.set_file(beets.config.user_config_path())
    for step in prepare:
        step()
    beets.ui.main(words)


def trust_the_cache():
    """`--force` would spend its time on the same audio again."""
    analyse = Analyser.analyse
    Analyser.analyse = lambda *args, refresh=False: analyse(*args)


def die_at(moment):
    """Exit as if killed, just before or after the nth commit or replaced file."""
    moments = itertools.count()

    def mortal(function, counts):
        def call(*args, **kwargs):
            is_counted = counts(*args)
            if is_counted and next(moments) == moment:
                os._exit(KILLED)
            result = function(*args, **kwargs)
            if is_counted and next(moments) == moment:
                os._exit(KILLED)
            return result

        return call

    def commits(transaction, *_):
        with transaction.db._tx_stack() as stack:
            is_outermost = len(stack) == 1
        return is_outermost and transaction.db._connection().in_transaction

    Path.replace = mortal(Path.replace, lambda *_: True)
    Transaction.__exit__ = mortal(Transaction.__exit__, commits)

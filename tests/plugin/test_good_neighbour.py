"""The plugin patches nothing, and no fault of ours or another plugin's stops beets."""

import ast
import sqlite3
from pathlib import Path

import pytest

import beetsplug.metalgenre
from tests.plugin.files import all_tags, other_tags, our_tags
from tests.plugin.forked import ForkedBeet, song

SOURCE = sorted(Path(beetsplug.metalgenre.__file__).parent.rglob("*.py"))
# What NamedTuple offers, and the logger that beets documents for plugins.
PUBLIC = {"_replace", "_asdict", "_fields", "_field_defaults", "_make", "_log"}

SNAPSHOT = """
import inspect, sys
import beets.library, beets.ui.commands, beets.importer, mediafile

def functions():
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in ("beets", "mediafile"):
            classes = filter(inspect.isclass, list(vars(module).values()))
            for owner in (module, *classes):
                for key, value in list(vars(owner).items()):
                    if inspect.isroutine(value):
                        yield (owner, key), value

before = dict(functions())
beets.ui.main(sys.argv[1:])
after = dict(functions())
print("replaced:", [key for key in before if after[key] is not before[key]])
"""

LISTENER = """
from beets.library import WriteError
from beets.plugins import BeetsPlugin

class Listener(BeetsPlugin):
    def __init__(self):
        super().__init__()
        self.register_listener("write", self.write)
        self.register_listener("after_write", lambda item: print("after", item.title))

    def write(self, item, path, tags):
        if item.title == "corrupt":
            raise WriteError(path, "wrong checksum")
        print("before", item.title)
        tags["genres"] = item.genres = ["Meddled"]
        tags["title"] = item.title = "Meddled"
"""


@pytest.fixture
def beet(tmp_path):
    return ForkedBeet(tmp_path / "beets")


def names_defined_in(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            if getattr(node.value, "id", "") == "self":
                yield node.attr
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def test_every_private_name_that_we_use_or_define_is_our_own():
    from optparse import OptionParser

    from beets import dbcore, library, plugins, ui
    from mediafile import ListMediaField, MediaFile

    bases = (OptionParser, ui.Subcommand, plugins.BeetsPlugin, dbcore.query.FieldQuery)
    others = (library.Item, library.Album, library.Library, ListMediaField, MediaFile)
    theirs = {name for each in (*bases, *others) for name in dir(each)}
    for path in SOURCE:
        tree = ast.parse(path.read_text("utf-8"))
        own = set(names_defined_in(tree))
        nodes = list(ast.walk(tree))
        used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        used |= {node.name for node in nodes if isinstance(node, ast.alias)}
        members = (
            each for n in nodes if isinstance(n, ast.ClassDef) for each in n.body
        )
        overridden = {getattr(member, "name", "") for member in members} & theirs
        private = {
            n for n in (used - own) | overridden if n[0] == "_" and n[-2:] != "__"
        }
        assert private <= PUBLIC, path


def test_no_function_of_beets_or_mediafile_is_replaced(tmp_path):
    from tests.beet import Beet

    beet = Beet(tmp_path / "plain")
    beet.add(song("quiet.flac"))
    python = beet.command()[0]
    beet.command = lambda *words: [python, "-c", SNAPSHOT, *words]

    assert "replaced: []" in beet("metalgenre", "set", "-yM", "doom", "").stdout


def test_listeners_hear_of_our_writes_and_may_refuse_but_not_meddle(beet, tmp_path):
    fine, corrupt = (
        beet.add(song("death.ogg"), f"{title}.ogg", genres=["Rock"]).filepath
        for title in ("fine", "corrupt")
    )
    tags, content = other_tags(fine), corrupt.read_bytes()
    (tmp_path / "listener.py").write_text(LISTENER)
    beet.configure(
        {"pluginpath": [str(tmp_path)], "plugins": ["listener", "metalgenre"]}
    )

    result = beet("metalgenre", check=False)

    assert "before fine\nafter fine\n" in result.stdout
    assert "after corrupt" not in result.stdout
    assert (result.returncode, result.stderr.count("wrong checksum")) == (1, 1)
    assert corrupt.read_bytes() == content
    assert our_tags(fine)["SUBGENRE"] == ["death metal"]
    assert (other_tags(fine), beet.item("fine").genres) == (tags, ["Rock"])


@pytest.mark.parametrize(
    "config",
    [
        {"item_fields": {"subgenre": "'polka'"}},
        {"item_fields": {"subgenre_family": "'polka'"}},
        {"album_fields": {"album_subgenre": "'polka'"}},
        {"types": {"subgenre_confidence": "int"}},
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_field_that_another_plugin_defines_switches_us_off(beet, config, order):
    path = beet.add(song("death.ogg"), album="Demo").filepath
    beet.configure({"plugins": ["inline", "types", "metalgenre"][::order], **config})

    for words in (["ls"], ["write", "-f"], ["metalgenre"]):
        result = beet(*words, check=False)

        (message,) = result.stderr.splitlines()
        assert "defines our field" in message
        assert result.returncode == (words == ["metalgenre"])
    assert our_tags(path) == {}


def test_tables_of_another_shape_switch_us_off(beet):
    beet.add(song("death.ogg"), "song.ogg")
    with sqlite3.connect(beet.database) as database:
        database.execute("ALTER TABLE album_attributes RENAME value TO content")

    result = beet("metalgenre", check=False)

    assert result.returncode == 1
    assert "tables have changed" in result.stderr
    assert "metalgenre" in beet("version").stdout


def break_our_listener():
    from beetsplug.metalgenre.storage import listeners

    listeners.Stored = None


def test_a_failing_listener_is_reported_once_and_beets_carries_on(beet):
    paths = [beet.add(song("death.ogg")).filepath for _ in range(2)]

    result = beet("modify", "-yM", "genres=Dub", prepare=[break_our_listener])

    assert result.stderr.count("AttributeError") == 1
    assert [all_tags(path)["GENRE"] for path in paths] == [["Dub"]] * 2

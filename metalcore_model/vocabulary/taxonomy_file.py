"""Reading the entries of a user's taxonomy file, and checking their shape."""

import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from metalcore_model.errors import TaxonomyError

MAX_BYTES = 256_000
MAX_VALUES = 50_000
MAX_NAME_LENGTH = 100

TEXT_KEYS = ("parent", "family", "blend", "filed under", "title")
LIST_KEYS = ("aliases", "neighbours", "borders")
_TAGS = {f"tag:yaml.org,2002:{tag}" for tag in ("str", "seq", "map", "null", "merge")}

Entry = dict[str, Any]


def read_user(path: Path) -> dict[str, Entry]:
    """Parse a user's file into entries whose values are all texts or lists of texts."""
    document = _parse(path)
    if document is None:
        return {}
    if not isinstance(document, dict):
        raise TaxonomyError(
            "expected a subgenre's name and a colon on each unindented line"
        )
    return {
        _text(name, "a subgenre's name"): _entry(name, entry)
        for name, entry in document.items()
    }


class _UserLoader(yaml.SafeLoader):
    """The pure Python loader, since deep nesting overflows the C one's stack."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        # Everything in a taxonomy is a name, even 1349 and "no".
        tag = super().resolve(kind, value, implicit)
        return tag if tag in _TAGS else self.DEFAULT_SCALAR_TAG

    def construct_document(self, node: yaml.Node) -> Any:
        _check_nodes(node)
        return super().construct_document(node)


def _check_nodes(root: yaml.Node) -> None:
    """Check a document before it is built. A reused list counts each time."""
    nodes, commas = [root], 0
    for node in nodes:
        line = f"line {node.start_mark.line + 1}"
        if node.tag not in _TAGS:
            raise TaxonomyError(f"{line}: remove the YAML tag that starts with '!'")
        if isinstance(node, yaml.ScalarNode):
            # One text can list several names, with commas between them.
            commas += node.value.count(",")
        elif isinstance(node, yaml.SequenceNode):
            nodes += node.value
        elif isinstance(node, yaml.MappingNode):
            _check_keys(key for key, _ in node.value)
            nodes += chain.from_iterable(node.value)
        if len(nodes) + commas > MAX_VALUES:
            raise TaxonomyError(
                f"more than the limit of {MAX_VALUES:,} names and keys, where a list"
                " counts each time that it is reused"
            )


def _check_keys(keys: Iterable[yaml.Node]) -> None:
    # Left alone, YAML drops the first of two equal keys without a word.
    seen = set()
    for key in keys:
        if isinstance(key, yaml.ScalarNode):
            if key.value in seen:
                line = key.start_mark.line + 1
                raise TaxonomyError(f"line {line}: {key.value!r} is given twice")
            seen.add(key.value)


def _parse(path: Path) -> object:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise TaxonomyError(f"larger than the limit of {MAX_BYTES // 1000} kB")
        return yaml.load(content, _UserLoader)
    except OSError as error:
        raise TaxonomyError(error.strerror) from error
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise TaxonomyError(f"{line}not valid YAML: {error.problem}") from error
    except yaml.reader.ReaderError as error:
        raise TaxonomyError("not UTF-8 text; save it as UTF-8") from error
    except (ValueError, OverflowError) as error:
        raise TaxonomyError(f"not valid YAML: {error}") from error
    except RecursionError as error:
        raise TaxonomyError("nested too deeply") from error


def _entry(name: str, entry: object) -> Entry:
    if entry is None:
        return {}
    if not isinstance(entry, dict):
        raise TaxonomyError(f"{name!r}: expected keys such as 'parent:' under it")
    checked: Entry = {}
    for given, value in entry.items():
        key = "neighbours" if given == "neighbors" else given
        where = f"{name!r}: {key}"
        if key in TEXT_KEYS:
            checked[key] = None if value is None else _text(value, where)
        elif key in LIST_KEYS:
            checked[key] = [_text(each, where) for each in _as_list(value)]
        else:
            raise TaxonomyError(f"{name!r}: unknown key {key!r}; {_key_hint(key)}")
    return checked


def _key_hint(key: object) -> str:
    keys = TEXT_KEYS + LIST_KEYS
    if close := get_close_matches(str(key), keys, n=1):
        return f"did you mean {close[0]!r}?"
    return f"the keys are {', '.join(keys)}"


def _as_list(value: object) -> list[object]:
    if isinstance(value, str):
        return [part for part in value.split(",") if part.strip()]
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def _text(value: object, where: str) -> str:
    if isinstance(value, list | dict):
        raise TaxonomyError(f"{where} must be one name")
    if not isinstance(value, str):
        raise TaxonomyError(f"{where} is empty")
    if len(value) > MAX_NAME_LENGTH:
        raise TaxonomyError(f"{where} is over {MAX_NAME_LENGTH} characters long")
    if not any(character.isalnum() for character in value):
        raise TaxonomyError(f"{where} needs a letter or a digit")
    # A title goes into genre tags as it is.
    name = " ".join(value.split())
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise TaxonomyError(f"{where} holds a character that cannot be stored")
    return name

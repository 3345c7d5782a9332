"""The options under `metalgenre:` in beets' configuration."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import confuse
from beets import config, ui

MAX_JOBS = 256
SHIPPED_TABLE = "shipped"
NOT_A_SECTION = "`metalgenre:` takes only indented options, such as `auto: yes`"


class Settings(NamedTuple):
    auto: bool = True
    model: str | None = None
    min_confidence: float | None = None
    metal_only: bool = True
    album_context: bool = True
    band_context: bool = True
    collection_context: bool = True
    use_genres: bool = True
    bands: tuple[str, ...] = (SHIPPED_TABLE,)
    write_linked: bool = False
    genres: str = "keep"
    genre_from: str = "album"
    genre_count: int = 1
    genre_parents: bool = False
    genre_alternatives: bool = False
    relative_to: Path | None = None
    taxonomy: Path | None = None
    jobs: int | None = None

    @property
    def workers(self) -> int:
        from metalcore_model.processes import usable_cores

        return self.jobs or usable_cores()


DEFAULTS: dict[str, Any] = {**Settings()._asdict(), "bands": [SHIPPED_TABLE]}


class _Allowed(confuse.Template):
    """A value that passes a test. Words may be in any case."""

    def __init__(self, allowed: str, is_valid: Callable[[Any], bool]) -> None:
        super().__init__()
        self.allowed, self.is_valid = allowed, is_valid

    def convert(self, value: Any, view: confuse.ConfigView) -> Any:
        folded = value.lower() if isinstance(value, str) else value
        if not self.is_valid(folded):
            self.fail(f"must be {self.allowed}, not {value!r}", view)
        return folded


class _NameOrFile(confuse.Template):
    """A name as it stands, or a path made absolute as beets' other paths are."""

    def __init__(self, is_file: Callable[[str], bool]) -> None:
        super().__init__()
        self.is_file = is_file

    def convert(self, value: Any, view: confuse.ConfigView) -> str:
        text = view.as_str()
        return view.as_filename() if self.is_file(text) else text


class _Several(confuse.Template):
    """A list, a single value, or `no` for none."""

    def __init__(self, each: confuse.Template) -> None:
        super().__init__()
        self.each = each

    def convert(self, value: Any, view: confuse.ConfigView) -> tuple[Any, ...]:
        if value is False:
            return ()
        views = view.sequence() if isinstance(value, list | tuple) else [view]
        return tuple(each.get(self.each) for each in views)


def _one_of(*words: str) -> _Allowed:
    return _Allowed(f"{', '.join(words[:-1])} or {words[-1]}", words.__contains__)


def _is_model_file(text: str) -> bool:
    from metalcore_model.model import is_model_path

    return is_model_path(text)


_SWITCH = _Allowed("yes or no", lambda value: isinstance(value, bool))
_TEMPLATES: dict[str, confuse.Template] = {
    **{name: _SWITCH for name, value in DEFAULTS.items() if isinstance(value, bool)},
    "model": _NameOrFile(_is_model_file),
    "min_confidence": _Allowed(
        "a number from 0 to 1",
        lambda value: type(value) in (int, float) and 0 <= value <= 1,
    ),
    "bands": _Several(_NameOrFile(lambda text: text.lower() != SHIPPED_TABLE)),
    "genres": _one_of("keep", "fill", "add", "replace"),
    "genre_from": _one_of("album", "track"),
    "genre_count": _Allowed(
        "a whole number from 1 up", lambda value: type(value) is int and value >= 1
    ),
    "relative_to": confuse.Path(),
    "taxonomy": confuse.Path(),
    "jobs": _Allowed(
        f"a whole number from 1 to {MAX_JOBS}",
        lambda value: type(value) is int and 1 <= value <= MAX_JOBS,
    ),
}


def read_settings() -> Settings:
    """Every option, checked. A wrong one raises an error that says what is allowed."""
    from difflib import get_close_matches

    try:
        names = config["metalgenre"].keys()
    except confuse.ConfigError as error:
        raise ui.UserError(NOT_A_SECTION) from error
    for name in names:
        if name not in DEFAULTS:
            choices = get_close_matches(str(name), DEFAULTS, n=1) or DEFAULTS
            raise ui.UserError(
                f"metalgenre has no option {name!r}; try {', '.join(choices)}"
            )
    return Settings(*map(read_option, Settings._fields))


def read_option(name: str) -> Any:
    template = confuse.Optional(_TEMPLATES[name], Settings._field_defaults[name])
    try:
        return config["metalgenre"][name].get(template)
    except confuse.ConfigError as error:
        raise ui.UserError(str(error)) from error


def is_chosen(name: str) -> bool:
    """Whether the user has set the option, be it to its default."""
    return len(list(config["metalgenre"][name].resolve())) > 1


def table_path(name: str) -> Path | None:
    """Give the file of a band table, or None for the shipped one."""
    return None if name.lower() == SHIPPED_TABLE else Path(name).expanduser()

"""The options under `metalgenre:` in beets' configuration."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from beets import config, ui

from metalcore_model.processes import usable_cores

MAX_JOBS = 256
GENRE_MODES = ("keep", "fill", "add")

DEFAULTS: dict[str, Any] = {
    "auto": True,
    "model": None,
    "min_confidence": None,
    "metal_only": True,
    "album_context": True,
    "use_genres": True,
    "write_linked": False,
    "genres": "keep",
    "genre_alternatives": False,
    "taxonomy": None,
    "jobs": None,
}


class Settings(NamedTuple):
    auto: bool
    model: str | None
    min_confidence: float | None
    metal_only: bool
    album_context: bool
    use_genres: bool
    write_linked: bool
    genres: str
    genre_alternatives: bool
    taxonomy: Path | None
    jobs: int


def read_settings() -> Settings:
    """Every option, checked. A wrong one raises an error that says what is allowed."""
    _refuse_unknown_options()
    switches = {
        name: switch(name)
        for name, default in DEFAULTS.items()
        if isinstance(default, bool)
    }
    genres = _checked(
        "genres", "keep, fill or add", lambda mode: str(mode).lower() in GENRE_MODES
    )
    min_confidence = _checked(
        "min_confidence",
        "a number from 0 to 1",
        lambda value: type(value) in (int, float) and 0 <= value <= 1,
    )
    jobs = _checked(
        "jobs",
        f"a whole number from 1 to {MAX_JOBS}",
        lambda value: type(value) is int and 1 <= value <= MAX_JOBS,
    )
    return Settings(
        model=_model(),
        min_confidence=min_confidence,
        genres=genres.lower(),
        taxonomy=taxonomy_file(),
        jobs=jobs or usable_cores(),
        **switches,
    )


def switch(name: str) -> bool:
    return bool(_checked(name, "yes or no", lambda value: isinstance(value, bool)))


def taxonomy_file() -> Path | None:
    if _checked("taxonomy", "the path of a YAML file", _is_text) is None:
        return None
    return config["metalgenre"]["taxonomy"].as_path()


def _model() -> str | None:
    """A name as it stands, or a path made absolute as beets' other paths are."""
    model = _checked("model", "a model's name or the path of its file", _is_text)
    if model and (os.sep in model or model.endswith(".mgmodel")):
        return config["metalgenre"]["model"].as_filename()
    return model


def _checked(name: str, allowed: str, is_valid: Callable[[Any], bool]) -> Any:
    value = config["metalgenre"][name].get()
    if value is None:
        return DEFAULTS[name]
    if not is_valid(value):
        raise ui.UserError(f"metalgenre.{name} must be {allowed}, not {value!r}")
    return value


def _refuse_unknown_options() -> None:
    from difflib import get_close_matches

    for name in config["metalgenre"].keys():  # noqa: SIM118 (a view, not a dict)
        if name not in DEFAULTS:
            choices = get_close_matches(str(name), DEFAULTS, n=1) or DEFAULTS
            raise ui.UserError(
                f"metalgenre has no option {name!r}; try {', '.join(choices)}"
            )


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())

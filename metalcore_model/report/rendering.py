"""Turns a template into one HTML file that needs, and can reach, nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from metalcore_model import formats
from metalcore_model.report.colours import colour, ink


def render(
    template: str, *, styles: Sequence[str], scripts: Sequence[str] = (), **values: Any
) -> str:
    """Fill in a template, with the named stylesheets and scripts inlined."""
    script = _inline(scripts)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    values |= {"script": script, "script_digest": digest}
    values["stylesheet"] = _inline(["base.css", *styles])
    page = _environment().get_template(template).render(values)
    # A file name need not be valid Unicode, but the page must.
    return page.encode(errors="replace").decode()


def _inline(names: Sequence[str]) -> Markup:
    folder = files("metalcore_model.report") / "templates"
    return Markup("\n".join((folder / name).read_text("utf-8") for name in names))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("metalcore_model.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    compact = {"ensure_ascii": False, "separators": (",", ":")}
    environment.policies["json.dumps_kwargs"] = compact
    environment.globals["zip"] = zip
    environment.filters.update(
        colour=colour,
        ink=ink,
        percent=formats.percent,
        counted=formats.counted,
        clock=formats.clock,
    )
    return environment

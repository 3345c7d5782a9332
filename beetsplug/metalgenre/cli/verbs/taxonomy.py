"""List the subgenres, or show one name's spellings and neighbours."""

from argparse import ArgumentParser, Namespace

from beetsplug.metalgenre.cli.terminal import plain, say
from beetsplug.metalgenre.context import Context
from metalcore_model.errors import TaxonomyError
from metalcore_model.vocabulary import Taxonomy


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="*", metavar="NAME", help="a subgenre, in any spelling"
    )


def run(context: Context, args: Namespace) -> None:
    taxonomy, typed = context.taxonomy, " ".join(args.name)
    if not typed:
        _show_kinds(taxonomy, None, depth=0)
    elif name := taxonomy.resolve(typed):
        _show_name(taxonomy, name)
    else:
        close = taxonomy.suggest(typed)
        hint = f"did you mean {close!r}?" if close else "without a name, all are listed"
        raise TaxonomyError(f"unknown subgenre {typed!r}; {hint}")


def _show_kinds(taxonomy: Taxonomy, parent: str | None, depth: int) -> None:
    for name in taxonomy.children(parent):
        say("  " * depth + plain(name))
        _show_kinds(taxonomy, name, depth + 1)


def _show_name(taxonomy: Taxonomy, name: str) -> None:
    # A subgenre without neighbours of its own has those of its parent.
    neighbours = next(
        filter(None, map(taxonomy.neighbours, taxonomy.lineage(name))), ()
    )
    facts = {
        "Also spelled": taxonomy.aliases(name),
        "A kind of": taxonomy.lineage(name)[1:],
        "Blended with": [taxonomy.blend(name)],
        "Family": [taxonomy.family(name)],
        "Its kinds": taxonomy.children(name),
        "Neighbours": sorted(neighbours),
        "Genre tag": [taxonomy.title(name)],
    }
    say(plain(name))
    for heading, names in facts.items():
        if text := ", ".join(filter(None, names)):
            say(f"  {heading + ':':<14}{plain(text)}")

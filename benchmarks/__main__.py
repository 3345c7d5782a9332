"""Run the named benchmarks, or all of them: python -m benchmarks [NAME...]"""

import argparse
import importlib
import pkgutil
import time
from pathlib import Path

from benchmarks.timing import Result


def describe(result: Result) -> str:
    line = (
        f"{result.name}: {result.ours:.4g} {result.unit} against "
        f"{result.reference:.4g} {result.unit} for {result.reference_name}, "
        f"ratio {result.ratio:.3g}"
    )
    if result.limit is None:
        return line
    outcome = "met" if result.ratio <= result.limit else "MISSED"
    return f"{line} (at most {result.limit:.3g}: {outcome})"


def main() -> None:
    modules = {
        found.name: importlib.import_module(f"benchmarks.{found.name}")
        for found in pkgutil.iter_modules([str(Path(__file__).parent)])
        if not found.name.startswith("_")
    }
    known = [name for name, module in modules.items() if hasattr(module, "run")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")
    for name in names:
        print(f"== {name}", flush=True)
        start = time.monotonic()
        for result in modules[name].run():
            print(describe(result), flush=True)
        print(f"({time.monotonic() - start:.0f} s in all)", flush=True)


if __name__ == "__main__":
    main()

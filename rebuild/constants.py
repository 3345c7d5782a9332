"""Fit the constants of the confidence, and print them beside those in the code.

They are fitted on one half of the lists' bands, played by the clips under stress, so
that mean confidence equals accuracy. `rebuild.verdicts` reports on the other half.
"""

import argparse
from dataclasses import replace
from typing import Any

from metalcore_model.verdicts import Basis, Constants
from rebuild.libraries import POLICY
from rebuild.verdicts import Lists, parse_lists, played

FITTED = {"stated_right": Basis.BAND_TABLE, "heard_right": Basis.SOUND}
ROUNDS = 3


def fit(lists: Lists) -> Constants:
    """Each round changes which verdicts are `unsure`, and so which of them count."""
    constants = Constants()
    for _ in range(ROUNDS):
        policy = replace(POLICY, constants=constants)
        first, *others = (played(albums, policy).metal for albums in lists.values())
        tagged = sum(others, first).where(lambda each: each.verdict.subgenre)
        for name, basis in FITTED.items():
            own = tagged.by(basis)
            factor = own.right() / (own.right() + own.overconfidence())
            # People agree with no sound more often than with a table.
            most = 1 if basis is Basis.BAND_TABLE else constants.stated_right
            value: Any = min(getattr(constants, name) * factor, most)
            constants = constants._replace(**{name: value})
    return constants


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="rebuild.constants", description=__doc__)
    fitted = fit(parse_lists(parser, to_fit=True))
    for name in FITTED:
        value, used = getattr(fitted, name), getattr(Constants(), name)
        print(f"{name}: {value:.3g} fitted, {used:g} in the code")

"""Whatever a user does, in whatever order, the rules of ownership hold.

- The user's label and genres are never lost.
- A guess never becomes the user's.
- `undo` restores the tags, in the database, on the album and in the files.
- No source file is written.
- No command of beets' crashes.

`histories.py` says how to search for longer.
"""

import subprocess
import sys

from tests.systems import needs_posix


@needs_posix("fork")
def test_random_histories(pytestconfig):
    command = [sys.executable, "-m", "tests.plugin.histories", "0", "60"]

    run = subprocess.run(
        command, cwd=pytestconfig.rootpath, capture_output=True, text=True
    )

    assert run.stdout.endswith("60 histories, 0 failed\n"), run.stdout + run.stderr

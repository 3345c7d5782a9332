"""Print bliss-audio's vector for each path on standard input, as a line of JSON.

It runs in bliss-audio's own environment, which needs nothing else.
"""

import json
import sys

from bliss_audio import Song

if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(Song(line.rstrip("\n")).analysis), flush=True)

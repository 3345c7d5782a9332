"""What a real MPD finds under each genre, for the guide's table of players."""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests import sounds
from tests.plugin.forked import ForkedBeet
from tests.plugin.layouts import id3v2, plain, wav_with_info

pytestmark = pytest.mark.skipif(
    not (shutil.which("mpd") and shutil.which("mpc")), reason="needs mpd and mpc"
)

METALLUM = "Technical Death Metal/Grindcore"
NAMES = ["Technical Death Metal", "Grindcore", "Death Metal"]
# MPD reads these through FFmpeg or libsndfile, which give it one genre. In an ID3v2.3
# frame it stops at the first NUL.
ONE_GENRE = {
    "song.m4a",
    "song.alac.m4a",
    "song.wma",
    "song.ape",
    "INFO.wav",
    "ID3v2.3.mp3",
}
CONFIG = """
music_directory "{music}"
db_file "{folder}/database"
bind_to_address "{folder}/socket"
zeroconf_enabled "no"
audio_output {{
    type "null"
    name "nothing"
}}
"""


def genres_in_mpd(music):
    """The genres under which MPD finds each file."""
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        config, socket = Path(folder, "mpd.conf"), Path(folder, "socket")
        config.write_text(CONFIG.format(music=music, folder=folder))

        def mpc(*words):
            command = ["mpc", "--host", socket, *words]
            return subprocess.check_output(command, text=True).splitlines()

        with subprocess.Popen(["mpd", "--no-daemon", config]) as server:
            try:
                while subprocess.run(["mpc", "-q", "--host", socket]).returncode:
                    assert server.poll() is None
                    time.sleep(0.1)
                mpc("update", "--wait")
                found = {file: set() for file in mpc("listall")}
                for genre in filter(None, mpc("list", "genre")):
                    for file in mpc("find", "genre", genre):
                        found[file].add(genre)
                return found
            finally:
                server.kill()


def test_mpd_finds_tidy_genres_in_every_format_and_the_old_ones_after_undo(tmp_path):
    beet = ForkedBeet(tmp_path / "beets")
    files = {f"song{suffix}": plain(suffix) for suffix in sounds.ALL_FORMATS}
    files["INFO.wav"] = wav_with_info(INAM=b"Song", IGNR=b"Metal")
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
        beet.add(tmp_path / name, name, genres=[METALLUM])
    old = id3v2(3, (b"TIT2", b"\0Song"), (b"TCON", b"\0" + METALLUM.encode())) + plain(
        ".mp3"
    )
    (beet.music / "ID3v2.3.mp3").write_bytes(old)
    beet("import", "-AsCW", beet.music / "ID3v2.3.mp3")
    before = genres_in_mpd(beet.music)
    beet.configure(genres="replace", genre_count=2, genre_parents=True)

    beet("metalgenre", "set", METALLUM, "-yM", "title::.")

    found = genres_in_mpd(beet.music)
    assert len(found) == len(files) + 1
    for name, genres in found.items():
        if name in ONE_GENRE:  # a newer FFmpeg joins the list of an M4A
            assert genres in ({NAMES[0]}, {";".join(NAMES)}), name
        else:
            assert genres == set(NAMES), name

    beet("metalgenre", "undo")

    assert genres_in_mpd(beet.music) == before

"""Tag copies of a folder of music in a throwaway library, and show the result."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import av
import mutagen
import yaml
from mediafile import MediaFile

SAMPLES = Path(__file__).resolve().parent / "samples"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("music", type=Path, help="it is only read")
    music = parser.parse_args().music.expanduser().resolve()
    if not music.is_dir():
        parser.error(f"{music} is not a folder")
    with tempfile.TemporaryDirectory(prefix="metalgenre-demo-") as folder:
        home = Path(folder)
        configure(home)
        if music == SAMPLES:
            beet(home, "import", "-A", "-s", str(samples_as_mp3(home / "incoming")))
        else:
            beet(home, "import", "-A", str(music))
        beet(home, "metalgenre")
        beet(home, "ls", "-f", "$artist - $title: $subgenre", "subgenre:death")
        beet(home, "ls", "-f", "$artist - $title", "sounds_like:thrash")
        show_tags(home / "music")


def configure(home: Path) -> None:
    config = {
        "directory": str(home / "music"),
        "library": str(home / "library.db"),
        "plugins": ["metalgenre"],
        "create_backup_before_migrations": False,
        "import": {"copy": True, "resume": False, "duplicate_action": "keep"},
        "metalgenre": {"auto": False},
    }
    (home / "config.yaml").write_text(yaml.safe_dump(config))


def beet(home: Path, *words: str) -> None:
    print(f"\n$ beet {shlex.join(words)}", flush=True)
    environment = {**os.environ, "BEETSDIR": str(home)}
    # A track that fails is reported, and should not end the show.
    subprocess.run([sys.executable, "-m", "beets", *words], env=environment)


def samples_as_mp3(folder: Path) -> Path:
    folder.mkdir()
    for sample in sorted(SAMPLES.glob("*.ogg")):
        mp3 = folder / f"{sample.stem}.mp3"
        with av.open(sample) as source, av.open(mp3, "w") as output:
            stream = output.add_stream("libmp3lame", bit_rate=192_000, rate=44_100)
            # The last second may stay in the encoder, which PyAV 19.2 fails to flush.
            for frame in source.decode(audio=0):
                frame.pts = None
                output.mux(stream.encode(frame))
        tags = MediaFile(mp3)
        tags.artist, tags.title = sample.stem.split(" - ")
        tags.save()
    return folder


def show_tags(library: Path) -> None:
    """Read one tagged file back with mutagen: an MP3, if there is one."""
    files = (path for path in library.rglob("*") if path.is_file())
    for path in sorted(files, key=lambda path: (path.suffix != ".mp3", path)):
        audio = mutagen.File(path)
        lines = audio.pprint().splitlines() if audio else []
        if ours := [line for line in lines if "SUBGENRE" in line.upper()]:
            print(f"\nTags read back from {path.name!r}:", *ours, sep="\n  ")
            return
    print("\nNo file was tagged.")


if __name__ == "__main__":
    main()

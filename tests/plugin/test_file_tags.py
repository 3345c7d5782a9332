"""Our tags reach every format and come back, and nothing else in a file changes."""

import os
import shutil

import mutagen
import pytest
from beets.library import Item
from mutagen import id3

from tests import sounds
from tests.beet import Beet, tag
from tests.plugin import layouts
from tests.plugin.files import all_tags, audio_digest, other_tags, our_tags
from tests.systems import WINDOWS, needs_symlinks

FIELDS = "$title|$subgenre|$subgenre_alternatives|$subgenre_confidence|$subgenre_source"
ID3V1 = (
    b"TAG" + b"Old title".ljust(94, b"\0") + b"Old comment".ljust(30, b"\0") + b"\x09"
)


def test_every_format_round_trips(beet, tmp_path):
    for suffix in sounds.ALL_FORMATS:
        song = sounds.example(tmp_path / f"song{suffix}")
        beet.add(song, title=suffix, artist="Band")
    paths = [item.filepath for item in beet.items()]
    before = {path: (all_tags(path), audio_digest(path)) for path in paths}
    beet.configure(min_confidence=0, metal_only=False)

    beet("metalgenre")

    for path in paths:
        assert our_tags(path)["SUBGENRE_SOURCE"][0].startswith("shipped:"), path
        assert (other_tags(path), audio_digest(path)) == before[path]
    assert beet("update").stdout == ""
    fresh = Beet(tmp_path / "fresh")
    fresh("import", "-A", "-s", beet.music)
    assert listing(fresh) == listing(beet)
    assert not (fresh.folder / "metalgenre" / "cache.db").exists()

    beet("metalgenre", "undo")

    assert {path: (all_tags(path), audio_digest(path)) for path in paths} == before


def listing(beet):
    return sorted(beet("ls", "-f", FIELDS).stdout.splitlines())


def mp3_with(beet, frames, version):
    path = beet.add(sounds.metal(), "song.mp3").filepath
    tags = id3.ID3()
    for frame in (id3.TIT2(text="song"), *frames):
        tags.add(frame)
    tags.save(path, v2_version=version, v23_sep=None)
    return path


def raw_frames(path):
    tags = id3.ID3(path, translate=False, load_v1=False)
    return tags.version, {k: v for k, v in tags.items() if "SUBGENRE" not in k}


@pytest.mark.parametrize("version", [3, 4])
def test_an_id3_tag_keeps_its_version_and_every_frame(beet, version):
    frames = [
        id3.TPE1(encoding=1, text=["One", "Two"]),
        id3.TSOP(encoding=1, text="Sort, The"),
        id3.TYER(text="1991"),
        id3.TCON(text="(9)"),
        id3.TCMP(text="1"),
        id3.TXXX(desc="FOO", text="bar"),
        id3.APIC(mime="image/png", data=b"\x89PNG" * 500),
    ]
    path = mp3_with(beet, frames, version)
    with path.open("ab") as file:
        file.write(ID3V1)
    before = raw_frames(path)
    beet.configure(beets={"id3v23": version == 4})

    beet("metalgenre")

    assert our_tags(path)["SUBGENRE"] == ["death metal"]
    assert raw_frames(path) == before
    assert path.read_bytes().endswith(ID3V1)
    assert path.read_bytes().count(b"Old title") == 1


def syncsafe(size):
    return id3.BitPaddedInt.to_str(size)


def plain_size(size):
    return size.to_bytes(4, "big")


def frame(name, data, size=syncsafe):
    return name + size(len(data)) + b"\0\0" + data


def mp3_with_bytes(beet, frames, version, flags=0):
    path = beet.add(sounds.metal(), "song.mp3").filepath
    id3.delete(path)
    header = b"ID3" + bytes([version, 0, flags]) + syncsafe(len(frames))
    path.write_bytes(header + frames + path.read_bytes())
    return path


@pytest.mark.parametrize(("version", "size"), [(3, plain_size), (4, syncsafe)])
def test_odd_id3_frames_stay_byte_for_byte_and_in_order(beet, version, size):
    odd = [
        (b"TDRC", b"\0" + b"12.05.1991"),
        (b"TDRL", b"\0unknown"),
        (b"TCON", b"\0(9)"),
        (b"USLT", b"\0eng\0" + b"first lyrics " * 20),
        (b"USLT", b"\0eng\0second lyrics"),
        (b"TPUB", b"\x03not UTF-8: \xe9"),
        (b"TXXX", b"\x07no such\0encoding"),
        (b"TXXX", b"\0TWICE\0one"),
        (b"TXXX", b"\0TWICE\0two"),
    ]
    frames = b"".join(frame(name, data, size) for name, data in odd)
    path = mp3_with_bytes(beet, frames, version)

    beet("metalgenre")

    assert our_tags(path)["SUBGENRE"] == ["death metal"]
    assert frames in path.read_bytes()
    beet("metalgenre", "undo")
    assert not our_tags(path)
    assert frames in path.read_bytes()


@pytest.mark.parametrize(
    ("size", "flags", "stored"),
    [(plain_size, 0, b"\xff\xe0" * 200), (syncsafe, 0x80, b"\xff\0\xe0" * 200)],
    ids=["sizes of old iTunes", "unsynchronised"],
)
def test_an_unusual_id3v24_tag_stays_readable(beet, size, flags, stored):
    cover = frame(b"APIC", b"\0image/jpeg\0\3\0" + stored, size)
    path = mp3_with_bytes(beet, cover + frame(b"TALB", b"\0Demo"), 4, flags)
    beet.configure(genres="fill")

    beet("metalgenre")

    tags = id3.ID3(path)
    assert tags["APIC:"].data == b"\xff\xe0" * 200
    assert (tags["TALB"], tags["TCON"]) == ("Demo", "Death Metal")


def test_id3v22_keeps_its_version_and_every_frame(beet):
    frames = b"PIC\0\0\x0b\0JPG\3\0cover" + b"XYZ\0\0\x03odd"
    path = mp3_with_bytes(beet, frames, version=2)

    beet("metalgenre")

    assert our_tags(path)["SUBGENRE"] == ["death metal"]
    assert id3.ID3(path).version == (2, 2, 0)
    assert frames in path.read_bytes()


def add_as_it_is(beet, name, data):
    (path := beet.music / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    with beet.library() as lib:
        lib.add(Item.from_path(os.fsencode(path)))
    return path


def test_a_file_that_cannot_be_written_right_is_tagged_in_the_database(beet, tmp_path):
    data = sounds.write(tmp_path / "song.wav", sounds.metal()).read_bytes()[:-1000]
    path = add_as_it_is(beet, "cut.wav", data)

    first, second = beet("metalgenre"), beet("metalgenre")

    assert "wrong length" in first.stdout + first.stderr
    assert "wrong length" not in second.stdout + second.stderr
    assert beet.items()[0].subgenre == "death metal"
    beet("metalgenre", "undo")
    assert path.read_bytes() == data


def test_unusual_files_show_the_same_after_tagging_and_undo(beet, tmp_path):
    mp3 = sounds.write(
        tmp_path / "song.mp3", sounds.metal(), id3v2_version=0
    ).read_bytes()
    m4a = sounds.write(tmp_path / "song.m4a", sounds.metal(), **layouts.FRAGMENTED)
    two_genres = layouts.id3v2(3, (b"TIT2", b"\0two"), (b"TCON", b"\0Metal\0Rock"))
    files = {
        "ape.mp3": layouts.with_ape(".mp3", mp3, Title="ape", Genre="Rock"),
        "id3v1.mp3": mp3 + layouts.id3v1(),
        "two.mp3": two_genres + mp3,
        "fragmented.m4a": m4a.read_bytes(),
    }
    paths = [add_as_it_is(beet, name, data) for name, data in files.items()]
    before = list(map(layouts.seen, paths))
    beet.configure(genres="add", min_confidence=0, metal_only=False)

    beet("metalgenre")

    for path, old in zip(paths, before, strict=True):
        new = layouts.seen(path)
        assert our_tags(path)["SUBGENRE"] == ["death metal"]
        assert all(new[key] == old[key] for key in old if "genre" not in key.lower())
    assert all_tags(paths[0])["GENRE"] == ["Rock", "Death Metal"]
    beet("metalgenre", "undo")
    assert list(map(layouts.seen, paths)) == before


@pytest.mark.parametrize(("id3v23", "version"), [(True, 3), (False, 4)])
def test_the_id3v23_option_decides_for_a_file_without_id3v2(beet, id3v23, version):
    path = beet.add(sounds.metal(), "song.mp3").filepath
    id3.delete(path)
    with path.open("ab") as file:
        file.write(ID3V1)
    beet.configure(beets={"id3v23": id3v23})

    beet("metalgenre")

    found_version, frames = raw_frames(path)
    assert found_version == (2, version, 0)
    assert frames["TIT2"].text == ["Old title"]
    assert path.read_bytes().endswith(ID3V1)


@pytest.mark.parametrize("names", ["thrash metal; black metal", "death/doom"])
def test_a_list_survives_id3v23(beet, tmp_path, names):
    path = mp3_with(beet, [], version=3)
    beet.configure(beets={"id3v23": True})
    beet("metalgenre")

    beet("modify", "-yM", "subgenre=black/death", f"subgenre_alternatives={names}")

    assert id3.ID3(path).version == (2, 3, 0)
    fresh = Beet(tmp_path / "fresh")
    fresh("import", "-A", "-s", path)
    assert listing(fresh) == listing(beet)
    assert f"|black/death|{names}|" in listing(fresh)[0]
    os.utime(path, (2**31, 2**31))
    assert "subgenre" not in beet("update", "-M").stdout


def test_permissions_attributes_and_cover_art_survive(beet):
    path = beet.add(sounds.metal(), "song.flac", comp=True).filepath
    audio = mutagen.File(path)
    picture = mutagen.flac.Picture()
    picture.data, picture.mime = b"\xff\xd8" * 3000, "image/jpeg"
    audio.add_picture(picture)
    audio.save(padding=lambda _: 0)
    path.chmod(0o640)
    if not WINDOWS and os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    before, tags = path.stat(), all_tags(path)

    beet("metalgenre")

    after = path.stat()
    assert our_tags(path)
    assert other_tags(path) == tags
    assert mutagen.File(path).pictures[0].data == picture.data
    assert (after.st_mode, after.st_uid, after.st_gid) == (
        before.st_mode,
        before.st_uid,
        before.st_gid,
    )
    assert list(beet.music.iterdir()) == [path]


def test_an_outside_edit_to_another_tag_stays_and_update_still_sees_it(beet):
    path = beet.add(sounds.metal(), "song.flac").filepath
    tag(path, title="renamed")
    os.utime(path, (2**31, 2**31))
    with beet.library() as lib:
        item = lib.get_item(1)
        item.mtime -= 5
        item.store()

    beet("metalgenre")
    beet("update", "-M")

    assert beet.item("renamed").subgenre == "death metal"


@pytest.mark.parametrize(
    "link", [os.link, pytest.param(os.symlink, marks=needs_symlinks)]
)
def test_a_linked_file_is_left_alone_unless_asked(beet, tmp_path, link):
    path = beet.add(sounds.metal(), "song.flac").filepath
    seeded = shutil.move(path, tmp_path / "seeded.flac")
    link(seeded, path)
    before = seeded.read_bytes()

    result = beet("metalgenre")

    assert "1 track with linked files: database only" in result.stdout
    assert beet.item("song").subgenre == "death metal"
    assert path.read_bytes() == before
    beet.configure(write_linked=True)
    beet("metalgenre")
    assert our_tags(path)["SUBGENRE"] == ["death metal"]
    assert path.is_symlink() == (link is os.symlink)


@needs_symlinks
@pytest.mark.parametrize(("linked", "is_written"), [("Album", False), (".", True)])
def test_a_linked_folder_counts_only_inside_the_library(
    beet, tmp_path, linked, is_written
):
    path = beet.add(sounds.metal(), "Album/song.flac").filepath
    folder = beet.music / linked
    folder.symlink_to(folder.rename(tmp_path / "elsewhere"))

    beet("metalgenre")

    assert beet.item("song").subgenre == "death metal"
    assert bool(our_tags(path)) == is_written


def test_a_users_tag_is_found_in_any_case(beet):
    typed = {
        ".m4a": ("----:com.apple.iTunes:subgenre", b"Doom"),
        ".wma": ("SubGenre", "Doom"),
        ".flac": ("Subgenre", "Doom"),
    }
    for suffix, (key, value) in typed.items():
        path = beet.add(sounds.metal(seconds=7), f"{suffix[1:]}{suffix}").filepath
        audio = mutagen.File(path)
        audio[key] = [value]
        audio.save()

    assert [verdict["subgenre"] for verdict in beet.tag().values()] == ["Doom"] * 3
    beet("modify", "-yM", "subgenre=sludge")
    for item in beet.items():
        assert our_tags(item.filepath) == {
            "SUBGENRE": ["sludge"],
            "SUBGENRE_SOURCE": ["user"],
        }

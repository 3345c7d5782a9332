"""A write changes our tags and nothing else that any reader sees, or it is refused."""

import errno
import random
import re
import struct
from contextlib import suppress
from io import BytesIO

import av
import pytest
from beets import config
from mediafile import MediaFile
from mutagen import id3, mp4

from beetsplug.metalgenre.storage.files import mutagen_files, proof, tag_file
from beetsplug.metalgenre.storage.files.rewrite import Edit
from beetsplug.metalgenre.storage.files.tag_file import (
    FileError,
    UnsafeWriteError,
    read_file,
    write_file,
)
from beetsplug.metalgenre.storage.genres import GenreEdit
from beetsplug.metalgenre.storage.tags import FIELDS, Tags
from tests import sounds
from tests.plugin.layouts import (
    COVER,
    FRAGMENTED,
    chunk,
    comment_block,
    flac_with,
    id3v1,
    id3v2,
    latin1_picture,
    ogg_with,
    plain,
    register_fields,
    resaved,
    riff,
    samples,
    seen,
    tagged,
    wav_with_info,
    wav_with_sizes,
    with_ape,
)
from tests.systems import no_such_file

GUESS = Tags("death metal", ("doom metal", "sludge"), 0.8, "shipped:death metal")
ODD_COMMENTS = (
    b"TITLE=x",
    "KÜNSTLER=x".encode(),
    b"no sign",
    b"A=caf\xe9",
    b"genre=Pop",
)
TITLE = (b"TIT2", b"\0Title")
PICTURE = (b"APIC", b"\0image/jpeg\0\3\0" + COVER)
CHAPTER = (b"CHAP", b"one\0" + bytes(7) + b"\x64" + b"\xff" * 8)
APE_NAMES = {
    "Title": "Tïtle",
    "Artist": ["One", "Two"],
    "Album Artist": "Both",
    "Year": "1991",
    "Track": "3/9",
    "Genre": "Rock",
    "Comment": "Good",
    "Lyrics": "Words",
    "REPLAYGAIN_TRACK_GAIN": "-9 dB",
}

WRITABLE = {
    **{f"plain{suffix}": lambda s=suffix: plain(s) for suffix in sounds.ALL_FORMATS},
    "only APEv2.mp3": lambda: with_ape(".mp3", plain(".mp3"), **APE_NAMES),
    "only ID3v1.mp3": lambda: plain(".mp3") + id3v1(b"Mot\xf6r", genre=129),
    "APEv2 and ID3v1.mp3": lambda: with_ape(".mp3", plain(".mp3"), Gain="1") + id3v1(),
    "same names twice.mp3": lambda: with_ape(
        ".mp3", id3v2(4, (b"TIT2", b"\3Title\0")) + plain(".mp3"), Title="Title"
    ),
    "genre only in ID3v1.mp3": lambda: id3v2(3, TITLE) + plain(".mp3") + id3v1(),
    "cover and ID3v1.mp3": lambda: id3v2(3, PICTURE) + plain(".mp3") + id3v1(),
    "empty ID3v2.mp3": lambda: (
        b"ID3\3\0\0\0\0\0\x40" + bytes(64) + plain(".mp3") + id3v1()
    ),
    "two genres.mp3": lambda: id3v2(3, (b"TCON", b"\0Rock\0Pop")) + plain(".mp3"),
    "ID3v2.2.mp3": lambda: (
        id3v2(2, (b"TCM", b"\0Bach"), (b"TCO", b"\0(17)")) + plain(".mp3")
    ),
    "unsynchronised.mp3": lambda: (
        id3v2(3, TITLE, (b"TALB", b"\0\xff\xe0"), flags=0x80) + plain(".mp3")
    ),
    "chapter and cover.mp3": lambda: id3v2(4, TITLE, CHAPTER, PICTURE) + plain(".mp3"),
    "two ID3v2 tags.mp3": lambda: id3v2(3, TITLE) + id3v2(4, PICTURE) + plain(".mp3"),
    "cut short.mp3": lambda: id3v2(3, TITLE) + plain(".mp3")[:-1000],
    "only INFO.wav": lambda: wav_with_info(
        INAM="Tïtle".encode(), IART=b"Band", IGNR=b"Rock", IPRT=b"3", IENG=b"Skogsberg"
    ),
    "no last pad byte.wav": lambda: riff(
        plain(".wav")[12:], chunk(b"note", b"odd")[:-1]
    ),
    "tag first.wav": lambda: riff(chunk(b"ID3 ", id3v2(3, TITLE)), plain(".wav")[12:]),
    "from Adobe.wav": lambda: riff(plain(".wav")[12:], chunk(b"_PMX", b"<x/>" * 1024)),
    "cover of type 0.m4a": lambda: tagged(".m4a", covr=[mp4.MP4Cover(COVER, 0)]),
    "filler appended.wav": lambda: plain(".wav") + bytes(500),
    "odd comments.flac": lambda: flac_with(
        (4, comment_block(*ODD_COMMENTS)), (6, latin1_picture()), (2, b"appl")
    ),
    "no comments.flac": lambda: flac_with(),
    "ID3 in front.flac": lambda: id3v2(3, TITLE) + tagged(".flac", title="Other"),
    "odd comments.ogg": lambda: ogg_with(".ogg", *ODD_COMMENTS),
    "odd comments.opus": lambda: ogg_with(".opus", *ODD_COMMENTS),
    "several pages.ogg": lambda: ogg_with(".ogg", b"LYRICS=" + b"la" * 9000),
    "a full page.opus": lambda: ogg_with(
        ".opus", b"A=" + b"a" * 64_950, page_bytes=65_100
    ),
    "two in a chain.ogg": lambda: plain(".ogg") + sounds.SAMPLES[0].read_bytes(),
    "fragmented.m4a": lambda: plain(".m4a", **FRAGMENTED),
    "streamed.m4a": lambda: plain(".m4a", movflags="empty_moov+default_base_moof"),
    "stray description.wma": lambda: tagged(".wma", Xescription="x").replace(
        b"X\0e\0s", b"D\0e\0s"
    ),
    "index first.m4a": lambda: m4a_with_index_first(),
    "ID3v1 as well.wv": lambda: tagged(".wv", Title="x", Genre="Rock") + id3v1(),
    "named.wv": lambda: tagged(".wv", Title="x", Genre="Rock"),
    "small.wma": lambda: plain(".wma", bit_rate=24_000),
    "named.wma": lambda: tagged(".wma", Title="x", **{"WM/Genre": "Rock"}),
}

REFUSED = {
    "cut short.wav": (lambda: plain(".wav")[:-1000], "wrong length"),
    "tiny and cut short.wav": (lambda: plain(".wav")[:900], "wrong length"),
    "piped from sox.wav": (lambda: wav_with_sizes(0x7FFFF000), "wrong length"),
    "piped from ffmpeg.wav": (lambda: wav_with_sizes(0xFFFFFFFF), "wrong length"),
    "sizes of zero.wav": (
        lambda: plain(".wav")[:40] + bytes(4) + plain(".wav")[44:],
        "wrong length",
    ),
    "cut short.aiff": (lambda: plain(".aiff")[:-1000], "wrong length"),
    "cut short.dsf": (lambda: plain(".dsf")[:-9000], "its audio"),
    "cover in APEv2.mp3": (
        lambda: with_ape(".mp3", plain(".mp3"), Cover=COVER),
        "hide",
    ),
    "names that differ.mp3": (
        lambda: with_ape(".mp3", plain(".mp3"), Title="Other") + id3v1(),
        "change its 'title' tag",
    ),
    "garbled genre.mp3": (
        lambda: id3v2(4, (b"TCON", b"\3caf\xe9")) + plain(".mp3"),
        "genre",
    ),
    "garbled genre.flac": (
        lambda: flac_with((4, comment_block(b"GENRE=\xe9"))),
        "UTF-8",
    ),
    "garbled genre.m4a": (
        lambda: tagged(".m4a", **{"\xa9gen": "cafe"}).replace(b"cafe", b"caf\xe9"),
        "'genre' tag",
    ),
    "only ID3v1.flac": (lambda: flac_with() + id3v1(), "hide"),
    "only ID3v1.ape": (
        lambda: (
            resaved(".ape", plain(".ape"), lambda p: MediaFile(p).delete()) + id3v1()
        ),
        "hide",
    ),
    "tag behind junk.mp3": (lambda: bytes(9) + id3v2(3, TITLE) + plain(".mp3"), "hide"),
    "two artists.m4a": (
        lambda: tagged(".m4a", **{"\xa9ART": "One", "\xa9alb": "Two"}).replace(
            b"\xa9alb", b"\xa9ART"
        ),
        "there twice",
    ),
    "overrun.m4a": (
        lambda: re.sub(b"(?s).ilst", b"\x09ilst", plain(".m4a")),
        "do not add up",
    ),
    "text.mp3": (lambda: b"not audio" * 99, "of no known kind"),
}

UNSEEN = {
    "key.flac": (lambda kept: flac_with((4, comment_block(kept))), "KÜ=x".encode()),
    "picture.flac": (lambda kept: flac_with((6, kept)), latin1_picture()),
    "no sign.opus": (lambda kept: ogg_with(".opus", kept), b"no sign"),
    "Latin-1.ogg": (lambda kept: ogg_with(".ogg", kept), b"A=caf\xe9"),
    "Lyrics3.mpc": (
        lambda kept: tagged(".mpc", Title="x") + kept,
        b"LYRICSBEGININD0000200000021LYRICS200" + id3v1(),
    ),
    "TAG in the last frame.mp3": (
        lambda kept: plain(".mp3")[:-126] + kept,
        b"TAG" + bytes(range(123)),
    ),
    "RIFF behind the tag.mp3": (
        lambda kept: id3v2(3, TITLE) + kept + plain(".mp3"),
        riff(
            chunk(b"fmt ", bytes.fromhex("5500 0100 44ac0000 803e0000 0100 0000")),
            b"data\0\0\1\0",
        ),
    ),
    "after the frames.mp3": (
        lambda kept: id3v2(3, TITLE, (bytes(4), kept)) + plain(".mp3"),
        b"left by another program",
    ),
}


def m4a_with_index_first():
    def change(path):
        audio = mp4.MP4(path)
        audio.update({"\xa9nam": "x", "covr": [mp4.MP4Cover(COVER)]})
        audio.save(padding=lambda _: 0)

    return resaved(".m4a", plain(".m4a", moov_size=2000), change)


@pytest.fixture(autouse=True)
def _fields(monkeypatch):
    register_fields()
    monkeypatch.setattr(config, "sources", [])
    monkeypatch.setattr(config, "_materialized", True)
    config["id3v23"] = False


@pytest.fixture
def make(tmp_path):
    def make(name, data):
        (path := tmp_path / name).write_bytes(data)
        return path

    return make


def write(path, tags, genres=None):
    file = read_file(str(path))
    write_file(file, tags, file.genres if genres is None else genres)


def without(word, found):
    return {key: value for key, value in found.items() if word not in key.lower()}


def latin1(found):
    """FFmpeg does not decode the text of an ID3v1 tag."""
    return {
        k: v.replace("\udcf6", "ö") if isinstance(v, str) else v
        for k, v in found.items()
    }


@pytest.mark.parametrize(
    ("name", "id3v23"),
    [(name, False) for name in WRITABLE]
    + [("only APEv2.mp3", True), ("only ID3v1.mp3", True)],
)
def test_readers_see_the_same_after_a_write_and_after_undo(make, name, id3v23):
    config["id3v23"] = id3v23
    path = make(name, WRITABLE[name]())
    before, genres = seen(path), read_file(str(path)).genres

    write(path, GUESS)

    after = without("subgenre", seen(path))
    assert MediaFile(path).subgenre == "death metal"
    if name.endswith(".dsf"):
        after["duration"] = before["duration"]  # FFmpeg counts the tag as sound
    if "APEv2" in name or name in ("cover and ID3v1.mp3", "only INFO.wav"):
        # Each reader now also shows the names that only the other one could find.
        after = {key: after.get(key) for key in before}
    assert latin1(after) == latin1(before)

    for other_genres in ([*genres, "Death Metal"], ["Doom"]):
        write(path, GUESS, other_genres)
        assert MediaFile(path).genres == other_genres
    write(path, Tags(), genres)

    assert seen(path) == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_written_right_is_left_alone(make, name):
    build, cause = REFUSED[name]
    path = make(name, data := build())

    with pytest.raises(UnsafeWriteError, match=cause):
        write(path, GUESS, ["Death Metal"])

    assert path.read_bytes() == data
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "name",
    [
        "only APEv2.mp3",
        "only ID3v1.mp3",
        "only INFO.wav",
        "plain.aiff",
        "plain.dsf",
        "plain.flac",
        "odd comments.ogg",
        "odd comments.opus",
        "several pages.ogg",
    ],
)
def test_undo_restores_the_very_bytes(make, name):
    path = make(name, data := WRITABLE[name]())

    write(path, GUESS)
    write(path, Tags())

    assert path.read_bytes() == data


@pytest.mark.parametrize("name", UNSEEN)
def test_what_neither_reader_shows_keeps_its_bytes(make, name):
    build, kept = UNSEEN[name]
    path = make(name, build(kept))

    write(path, GUESS, ["Döom"])

    assert MediaFile(path).genres == ["Döom"]
    assert kept in path.read_bytes()


def with_our_genres(path, *genres):
    record = GenreEdit(genres, tuple(read_file(str(path)).genres))
    write(path, GUESS._replace(genre_edit=record), list(genres))


@pytest.mark.parametrize("version", [3, 4])
def test_our_genres_share_one_frame(make, version):
    tag = id3v2(version, TITLE, (b"TCON", b"\0Rock\0Pop"))
    path = make("song.mp3", tag + plain(".mp3"))

    with_our_genres(path, "Grindcore", "Döom", "Crust")

    assert path.read_bytes().count(b"TCON") == 1
    assert MediaFile(path).genres == ["Grindcore", "Döom", "Crust"]
    assert seen(path)["ffmpeg genre"] == "Grindcore"
    assert seen(path).get("taglib GENRE") in (None, MediaFile(path).genres)
    write(path, Tags(), ["Rock", "Pop"])
    assert b"Rock\0Pop" in path.read_bytes()


def info_list(**fields):
    texts = (chunk(name.encode(), text + b"\0") for name, text in fields.items())
    return chunk(b"LIST", b"INFO" + b"".join(texts))


ID3_CHUNK = chunk(b"id3 ", id3v2(4, TITLE, (b"TCON", b"\3Metal\0")))


@pytest.mark.parametrize("order", ["ia", "ai", "tia", "iat", "ait", "ati"])
@pytest.mark.parametrize("old", [{}, {"IGNR": b"M\xe9tal"}, {"IGNR": b"Doom"}])
def test_a_wavs_info_list_shows_our_first_genre_until_undo(make, order, old):
    chunks = {"i": info_list(INAM=b"Title", **old), "t": ID3_CHUNK}
    chunks["a"] = plain(".wav")[36:]
    path = make("song.wav", riff(plain(".wav")[12:36], *map(chunks.get, order)))
    before, genres = seen(path), read_file(str(path)).genres

    for first in ("Grindcore", "Doom", "Döom Metal"):
        with_our_genres(path, first, "Death Metal")
        write(path, read_file(str(path)).tags._replace(confidence=0.5))
        assert info_list(INAM=b"Title", IGNR=first.encode()) in path.read_bytes()
    write(path, Tags(), genres)

    assert chunks["i"] in path.read_bytes()
    assert b"mgnr" not in path.read_bytes()
    assert seen(path) == before


def test_undo_leaves_an_info_genre_that_another_program_has_set(make):
    path = make("song.wav", wav_with_info(IGNR=b"Rock"))
    with_our_genres(path, "Doom")
    path.write_bytes(path.read_bytes().replace(b"Doom", b"Jazz", 1))

    write(path, Tags(), ["Rock"])

    assert info_list(IGNR=b"Jazz") in path.read_bytes()
    assert b"mgnr" not in path.read_bytes()


def test_an_info_list_without_names_gets_no_genre_to_hide_the_id3_tag(make):
    info = info_list(ISFT=b"Ripper")
    path = make("song.wav", riff(plain(".wav")[12:], info, ID3_CHUNK))

    with_our_genres(path, "Doom")

    assert info in path.read_bytes()


def test_copied_names_stay_once_another_program_has_saved_them(make):
    path = make("song.mp3", WRITABLE["only APEv2.mp3"]())
    write(path, GUESS)
    id3.ID3(path).save()

    write(path, Tags())

    assert MediaFile(path).title == "Tïtle"


def test_a_removed_genre_does_not_come_back_from_id3v1(make):
    path = make("song.mp3", id3v2(4, TITLE) + plain(".mp3") + id3v1(genre=255))
    write(path, GUESS, ["Death Metal"])
    MediaFile(path).save()

    write(path, Tags(), [])

    assert MediaFile(path).genres is None


def test_the_seek_table_of_a_fragmented_m4a_follows_the_fragments(make):
    path = make("song.m4a", plain(".m4a", **FRAGMENTED))

    write(path, GUESS)

    data = path.read_bytes()
    fragments = [found.start() - 4 for found in re.finditer(b"moof", data)]
    table = data[data.rindex(b"tfra") :]
    assert len(fragments) > 2
    assert all(offset.to_bytes(8, "big") in table for offset in fragments)


def test_the_proof_alone_would_save_a_fragmented_m4a(make, monkeypatch):
    path = make("song.m4a", plain(".m4a", **FRAGMENTED))
    monkeypatch.setattr(mutagen_files, "_fragment_offsets", lambda *_: ())

    with pytest.raises(UnsafeWriteError, match="change its audio"):
        write(path, GUESS)


def flipped(data, position):
    return data[:position] + bytes([data[position] ^ 0x55]) + data[position + 1 :]


def go_wrong(monkeypatch, damage):
    """Make every edit a faulty one, which passes the right copy through `damage`."""
    right_edit = tag_file._edit

    def faulty_edit(file, original, *values):
        def finish(copy):
            right_edit(file, original, *values).write(original, copy)
            copy.seek(0)
            data = damage(copy.read())
            copy.seek(0)
            copy.write(data)
            copy.truncate()

        return Edit([b""], finish)

    monkeypatch.setattr(tag_file, "_edit", faulty_edit)


@pytest.mark.parametrize("suffix", sounds.ALL_FORMATS)
def test_one_changed_byte_of_audio_is_caught(make, monkeypatch, suffix):
    path = make(f"song{suffix}", data := plain(suffix))
    go_wrong(monkeypatch, lambda copy: flipped(copy, len(data) * 3 // 4))

    with pytest.raises(UnsafeWriteError):
        write(path, GUESS)

    assert path.read_bytes() == data


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"Title", b"Other", "'title' tag"),
        (b"TIT2", b"XXXX", "'title' tag"),
        (b"APIC", b"XXXX", "would change"),
        (COVER[:9], bytes(9), "pictures"),
        (b"\x64\xff\xff\xff", b"\x32\xff\xff\xff", "chapters"),
        (b"sludge", b"sludgy", "would not read back"),
        (b"Doom", b"Boom", "would not read back"),
    ],
)
def test_any_other_change_is_caught(make, monkeypatch, old, new, cause):
    path = make("song.mp3", data := WRITABLE["chapter and cover.mp3"]())
    go_wrong(monkeypatch, lambda copy: copy.replace(old, new, 1))

    with pytest.raises(UnsafeWriteError, match=cause):
        write(path, GUESS, ["Doom"])

    assert path.read_bytes() == data


def test_the_same_first_packet_in_another_place_proves_nothing(make, monkeypatch):
    path = make("song.flac", plain(".flac"))
    with av.open(str(path)) as container:
        first = bytes(next(container.demux()))
    right_edit = tag_file._edit

    def faulty_edit(*arguments):
        *head, audio = right_edit(*arguments).pieces
        return Edit([*head, first, audio])

    monkeypatch.setattr(tag_file, "_edit", faulty_edit)

    with pytest.raises(UnsafeWriteError, match="its audio"):
        write(path, GUESS)


@pytest.mark.parametrize("name", ["plain.m4a", "index first.m4a", "fragmented.m4a"])
def test_the_index_of_an_m4a_proves_no_more_than_its_packets(make, monkeypatch, name):
    path = make(name, data := WRITABLE[name]())
    write(path, GUESS)
    right = path.read_bytes()
    tables = re.finditer(b"stts|stsc|stsz|stco|elst|trun|mdat|data", right)
    choices = random.Random(0)
    places = [t.end() + choices.randrange(40) for t in tables for _ in range(6)]
    places += choices.sample(range(len(right)), 20)

    def passes(copy):
        with suppress(UnsafeWriteError, av.FFmpegError):
            proof.prove(BytesIO(data), BytesIO(copy), Edit([b""]), changed=FIELDS)
            return True
        return False

    copies = [right, *(flipped(right, min(at, len(right) - 1)) for at in places)]
    by_index = list(map(passes, copies))
    monkeypatch.setattr(proof, "_same_by_index", lambda *_: False)

    assert by_index == list(map(passes, copies))
    assert by_index[0] and not all(by_index)


def test_a_shift_of_an_m4as_times_that_its_index_hides_is_caught():
    def with_offsets(first):
        """The table takes the place of a less important one, of the same size."""
        data = plain(".m4a")
        start = data.index(b"sgpd") - 4
        size = data.index(b"udta") - 4 - start
        entries = (5, 0, 1, first, 1000, 0)
        table = struct.pack(">I4s8I", size, b"ctts", 0, 3, *entries).ljust(size, b"\0")
        return BytesIO(data[:start] + table + data[start + size :])

    proof.prove(with_offsets(0), with_offsets(0), Edit([b""]))
    with pytest.raises(UnsafeWriteError, match="change its audio"):
        proof.prove(with_offsets(0), with_offsets(100), Edit([b""]))


def test_an_m4a_is_proved_without_reading_every_packet(make, monkeypatch):
    packets, read = proof._packets, []
    monkeypatch.setattr(
        proof, "_packets", lambda file: (read.append(p) or p for p in packets(file))
    )

    write(make("song.m4a", m4a_with_index_first()), GUESS)

    assert [packet.stream_index for packet in read] == [1, 1, 0, 0]


def test_a_changed_sample_rate_is_caught(make, monkeypatch):
    path = make("song.wav", plain(".wav"))
    go_wrong(monkeypatch, lambda copy: flipped(copy, 24))

    with pytest.raises(UnsafeWriteError, match="its audio"):
        write(path, GUESS)


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".ogg"])
def test_a_wrong_idea_of_where_the_audio_starts_is_caught(make, monkeypatch, suffix):
    path = make(f"song{suffix}", plain(suffix))
    right_edit = tag_file._edit

    def faulty_edit(*arguments):
        *head, audio = right_edit(*arguments).pieces
        return Edit([*head, audio[600:]])

    monkeypatch.setattr(tag_file, "_edit", faulty_edit)

    with pytest.raises(UnsafeWriteError):
        write(path, GUESS)


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".opus", ".m4a", ".wav", ".wma"])
def test_a_damaged_header_leads_to_a_right_write_or_to_none(make, suffix):
    choices = random.Random(0)
    for _ in range(15):
        data = flipped(plain(suffix), choices.randrange(120))
        path = make(f"song{suffix}", data[: choices.choice([None, -700])])
        data = path.read_bytes()
        try:
            write(path, GUESS)
        except UnsafeWriteError:
            assert path.read_bytes() == data
        else:
            assert read_file(str(path)).tags == GUESS
            assert samples(path) == samples(make(f"old{suffix}", data))


def test_a_playlist_posing_as_audio_opens_no_other_file(make):
    make("other.mp3", plain(".mp3"))
    playlist = b"ffconcat version 1.0\nfile other.mp3\n#"
    path = make("song.wav", playlist + plain(".mp3"))

    with path.open("rb") as file, pytest.raises(UnsafeWriteError, match="cannot read"):
        proof.prove(file, file, Edit([b""]))


def test_what_may_pass_is_not_called_unsafe(make, monkeypatch):
    path = make("song.m4a", plain(".m4a"))
    file = read_file(str(path))

    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(mp4, "resize_bytes", fail)
    for cause, upset in [
        ("No space left", lambda: None),
        ("another program", lambda: path.write_bytes(b"half written")),
        (no_such_file(), path.unlink),
    ]:
        upset()
        with pytest.raises(FileError, match=cause) as caught:
            write_file(file, GUESS, [])
        assert not isinstance(caught.value, UnsafeWriteError)

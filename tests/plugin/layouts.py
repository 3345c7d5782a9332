"""Audio files with unusual layouts, and what FFmpeg and TagLib see in a file."""

import hashlib
import struct
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import av
import mutagen
from mediafile import MediaFile
from mutagen import apev2, flac, id3
from mutagen.ogg import OggPage

from beetsplug.metalgenre.storage import media_fields
from beetsplug.metalgenre.storage.tags import FIELDS
from metalcore_model.audio import ANY_TAG_ENCODING
from tests import sounds

try:
    import taglib
except ImportError:  # it has no wheel for Linux on ARM
    taglib = None

COVER = b"\xff\xd8\xff\xe0" + bytes(range(256)) * 20
FRAGMENTED = {"movflags": "frag_keyframe+empty_moov", "frag_duration": 500_000}


def register_fields():
    """Teach mediafile our tags, as loading the plugin does."""
    for field in set(FIELDS) - set(MediaFile.fields()):
        MediaFile.add_field(field, media_fields.descriptor(field))


def seen(path):
    """The samples and everything else that FFmpeg shows, and TagLib's tags."""
    with av.open(str(path), **ANY_TAG_ENCODING) as container:
        found = {"duration": container.duration, "chapters": container.chapters()}
        for owner in (container, *container.streams):
            place = getattr(owner, "index", "")
            found |= {f"ffmpeg{place} {k}": v for k, v in owner.metadata.items()}
    if taglib:
        with taglib.File(path) as file:
            found |= {f"taglib {key}": value for key, value in file.tags.items()}
            found["pictures"] = repr(file.pictures)
    return found | {"samples": samples(path)}


def samples(path):
    """A digest of the pictures, and of the audio as far as it can be decoded."""
    digest = hashlib.sha256()
    with av.open(str(path), **ANY_TAG_ENCODING) as container, suppress(av.FFmpegError):
        for packet in container.demux():
            if packet.stream.type == "audio":
                for frame in packet.decode():
                    digest.update(frame.to_ndarray().tobytes())
            else:
                digest.update(bytes(packet))
    return digest.hexdigest()


@cache
def plain(suffix, **options):
    """The bytes of a short file; an MP3 or a WAV has no tag at all."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"song{suffix}")
        if suffix not in sounds.FORMATS:
            return Path(sounds.example(path)).read_bytes()
        options |= {".mp3": {"id3v2_version": 0}}.get(suffix, {})
        data = sounds.write(path, sounds.metal(seconds=2), **options).read_bytes()
    return riff(data[12:36], data[data.index(b"data") :]) if suffix == ".wav" else data


def resaved(suffix, data, change):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"song{suffix}")
        path.write_bytes(data)
        change(path)
        return path.read_bytes()


def tagged(suffix, data=None, **tags):
    def change(path):
        audio = mutagen.File(path)
        if audio.tags is None:
            audio.add_tags()
        audio.update(tags)
        audio.save()

    return resaved(suffix, data or plain(suffix), change)


def chunk(name, data):
    return name + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)


def riff(*chunks):
    body = b"WAVE" + b"".join(chunks)
    return b"RIFF" + struct.pack("<I", len(body)) + body


def wav_with_info(**fields):
    texts = (chunk(name.encode(), text + b"\0") for name, text in fields.items())
    wav = plain(".wav")
    return riff(wav[12:36], chunk(b"LIST", b"INFO" + b"".join(texts)), wav[36:])


def wav_with_sizes(size):
    wav, field = plain(".wav"), struct.pack("<I", size)
    return wav[:4] + field + wav[8:40] + field + wav[44:]


def id3v1(title=b"Title", genre=9):
    fields = (title, 30), (b"Band", 30), (b"Demo", 30), (b"1991", 4), (b"Good", 29)
    return b"TAG" + b"".join(t.ljust(n, b"\0") for t, n in fields) + bytes([3, genre])


def id3v2(version, *frames, flags=0):
    """From (name, data) pairs."""
    width, bits = (3, 8) if version == 2 else (4, 7 if version == 4 else 8)
    body = b"".join(
        name
        + id3.BitPaddedInt.to_str(len(data), bits, width)
        + bytes(2 * width - 6)
        + data
        for name, data in frames
    )
    if flags & 0x80:
        body = body.replace(b"\xff", b"\xff\0")
    return (
        b"ID3" + bytes([version, 0, flags]) + id3.BitPaddedInt.to_str(len(body)) + body
    )


def with_ape(suffix, data, **items):
    tag = apev2.APEv2()
    tag.update(items)
    return resaved(suffix, data, tag.save)


def comment_block(*comments):
    sized = [struct.pack("<I", len(text)) + text for text in (b"v\xe9ndor", *comments)]
    return sized[0] + struct.pack("<I", len(comments)) + b"".join(sized[1:])


def flac_with(*blocks):
    """From (type, data) pairs, which follow the stream info."""
    data = plain(".flac")
    blocks = [(0, data[8:42]), *blocks]
    head = b"".join(
        bytes([kind | 0x80 * (place == len(blocks))])
        + len(body).to_bytes(3, "big")
        + body
        for place, (kind, body) in enumerate(blocks, 1)
    )
    return b"fLaC" + head + data[data.index(b"\xff\xf8", 42) :]


def latin1_picture():
    picture = flac.Picture()
    picture.data, picture.mime, picture.desc = COVER, "image/jpeg", "Ruckseite"
    return picture.write().replace(b"Ruck", b"R\xfcck")


def ogg_with(suffix, *comments, page_bytes=4096):
    marker, framing = (b"OpusTags", b"") if suffix == ".opus" else (b"\3vorbis", b"\1")

    def change(path):
        with path.open("rb+") as file:
            OggPage(file)
            old = OggPage(file)
            packets = [marker + comment_block(*comments) + framing, *old.packets[1:]]
            new = OggPage.from_packets(packets, 1, page_bytes, wiggle_room=0)
            OggPage.replace(file, [old], new)

    return resaved(suffix, plain(suffix), change)

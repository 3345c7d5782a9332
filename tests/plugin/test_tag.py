import json
import os
import subprocess

import numpy as np
import pytest

from tests import sounds
from tests.plugin.files import DEATH, OTHER_DEATH, our_tags, snapshot
from tests.systems import needs_linux, needs_posix


def test_a_track_is_tagged_in_the_database_and_the_file(beet):
    path = beet.add(DEATH, "song.ogg").filepath

    verdict = beet.tag()["song"]

    assert (verdict["status"], verdict["subgenre"]) == ("tagged", "death metal")
    assert sum(verdict["scores"].values()) == pytest.approx(1, abs=1e-4)
    assert verdict["metal"] > 0.5
    tags = our_tags(path)
    assert tags.pop("SUBGENRE_ALTERNATIVES", []) == verdict["alternatives"]
    assert tags == {
        "SUBGENRE": ["death metal"],
        "SUBGENRE_CONFIDENCE": [f"{verdict['confidence']:.2f}"],
        "SUBGENRE_SOURCE": ["shipped:death metal"],
    }
    assert beet.item("song").subgenre == "death metal"
    assert beet("update").stdout == ""


def test_a_second_run_decodes_nothing_and_rewrites_nothing(beet):
    beet.add(DEATH)
    beet.add(sounds.silence())
    first = beet("metalgenre")
    before = snapshot(beet.music)

    second = beet("metalgenre", env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert "1 tagged, 1 not metal" in first.stdout
    assert "Changed 0 in the database and wrote 0" in second.stdout
    assert not {"av", "onnxruntime", "sklearn", "scipy"} & imported(second)
    assert snapshot(beet.music) == before


def test_a_run_with_nothing_to_do_still_notices_each_kind_of_change(beet):
    path = beet.add(sounds.metal(), "song.flac", artist="Band").filepath
    beet("metalgenre", "-W")
    beet("metalgenre")
    assert our_tags(path)["SUBGENRE"] == ["death metal"]

    beet("modify", "-yMW", "artist=Slayer")
    assert "death metal -> thrash metal" in beet("metalgenre").stdout

    beet.configure(genres="add")
    assert "genre: none -> Thrash Metal" in beet("metalgenre").stdout

    sounds.write(path, sounds.tone())
    assert "thrash metal -> not metal" in beet("metalgenre").stdout

    (beet.folder / "metalgenre/cache.db").unlink()
    assert "av" in imported(beet("metalgenre", env={"PYTHONPROFILEIMPORTTIME": "1"}))


def test_other_commands_import_nothing_heavy(beet):
    result = beet("version", env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert "metalgenre" in result.stdout
    assert not {"av", "onnxruntime", "rich", "metalcore_model"} & imported(result)


def imported(result):
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def test_pretend_shows_the_change_and_makes_none(beet):
    beet.add(DEATH, artist="Muldjord", title="Chaos God", album="Demo")
    before = snapshot(beet.music)

    result = beet("metalgenre", "Muldjord", "--pretend")

    assert "Muldjord - Demo - Chaos God: death metal (0." in result.stdout
    assert "Would change 1" in result.stdout
    assert "subgenre" not in beet.item("Chaos God")
    assert "album_subgenre" not in beet.item("Chaos God")
    assert snapshot(beet.music) == before


def test_what_is_not_music_gets_no_subgenre_whatever_its_album_and_tag_say(beet):
    beet.configure(metal_only=False)
    album = {"album": "Demo", "artist": "Muldjord", "genres": ["Death Metal"]}
    beet.add(DEATH, **album)
    beet.add(OTHER_DEATH, **album)
    others = {
        "silence": sounds.silence(),
        "short": sounds.metal(seconds=1),
        "tone": sounds.tone(),
        "noise": sounds.noise(),
    }
    paths = [
        beet.add(s, f"{name}.flac", **album).filepath for name, s in others.items()
    ]

    verdicts = beet.tag()

    for path in paths:
        assert verdicts[path.stem]["status"] == "not metal"
        assert verdicts[path.stem]["reason"]
        assert our_tags(path) == {}


def test_a_new_unsure_verdict_removes_the_old_subgenre(beet):
    path = beet.add(DEATH, "song.ogg", album="Demo").filepath
    beet.tag()
    beet.configure(min_confidence=1)

    verdict = beet.tag()["song"]

    assert (verdict["status"], verdict["subgenre"]) == ("unsure", None)
    assert our_tags(path) == {
        "SUBGENRE_ALTERNATIVES": verdict["alternatives"],
        "SUBGENRE_SOURCE": ["shipped:unsure"],
    }
    assert verdict["alternatives"][0] == "death metal"
    assert "subgenre" not in beet.item("song")
    assert "album_subgenre" not in beet.item("song")


def test_new_audio_at_the_same_path_is_noticed(beet):
    path = beet.add(sounds.metal(), "song.flac").filepath
    assert beet.tag()["song"]["status"] == "tagged"
    sounds.write(path, sounds.tone())

    assert beet.tag()["song"]["status"] == "not metal"
    assert "subgenre" not in beet.item("song")


def test_another_model_revises_the_verdicts_from_the_cache(beet, tmp_path):
    from dataclasses import replace

    from metalcore_model.model import model_file

    path = beet.add(DEATH).filepath
    beet.tag()
    other = tmp_path / "other.mgmodel"
    model_file.save(replace(model_file.load_shipped(), name="other"), other)

    result = beet("metalgenre", "--model", other, env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert beet.titles("subgenre_source:other") == [path.stem]
    assert "onnxruntime" not in imported(result)
    assert "Changed 0 in the database and wrote 0" in result.stdout
    assert our_tags(path)["SUBGENRE_SOURCE"] == ["shipped:death metal"]
    beet("metalgenre", "--model", other, "--force")
    assert our_tags(path)["SUBGENRE_SOURCE"] == ["other:death metal"]


def test_a_verdict_does_not_depend_on_the_selection(beet):
    for index in range(4):
        beet.add(sounds.SAMPLES[index], f"{index}.ogg", album="One", artist="Band")

    alone = beet.tag("-p", "title:2")
    together = beet.tag("-p")
    beet.configure(album_context=False)
    unblended = beet.tag("-p", "title:2")

    assert alone == {"2": together["2"]}
    assert unblended["2"]["scores"] == alone["2"]["scores"]


@pytest.mark.parametrize("comp", [True, False])
def test_the_bands_of_a_compilation_or_split_are_judged_apart(beet, comp):
    beet.add(DEATH, "a.ogg", album="Both", artist="Band", comp=comp)
    beet.add(OTHER_DEATH, "b.ogg", album="Both", artist="Other Band", comp=comp)

    verdicts = beet.tag("-p")

    beet.configure(album_context=False, band_context=False)
    assert verdicts == beet.tag("-p")


def test_a_genre_tag_that_the_audio_contradicts_is_in_doubt(beet):
    beet.add(OTHER_DEATH, "song.ogg", genres=["Doom Metal"])

    beet.tag()
    assert beet.item("song").subgenre_doubt in ("disputed", "unsure")
    beet.configure(use_genres=False)
    assert beet.tag("-pf")["song"]["subgenre"] == "death metal"


def test_any_number_of_jobs_gives_the_same_from_any_folder(beet, tmp_path):
    for index in range(3):
        beet.add(sounds.metal(index, 8))

    one = beet("metalgenre", "-pf", "--json", "-j", "1")
    two = beet("metalgenre", "-pf", "--json", "-j", "2", cwd=tmp_path)

    assert len(one.stdout.splitlines()) == 3
    assert one.stdout == two.stdout


def test_bad_files_cost_one_line_each_and_the_rest_finish(beet):
    missing, empty, text, locked, good = (beet.add(DEATH).filepath for _ in range(5))
    missing.unlink()
    empty.write_bytes(b"")
    text.write_text("not audio\n" * 1000)
    locked.chmod(0o444)

    result = beet("metalgenre", "-j", "2", check=False)

    assert result.returncode == 1
    lines = result.stderr.splitlines()
    assert len(lines) == 4
    for path, line in zip((missing, empty, text, locked), lines, strict=True):
        assert f"{path}: " in line
    assert "read-only" in lines[3]
    assert "1 tagged, 4 failed" in result.stdout
    assert our_tags(locked) == {}
    assert beet.titles("subgenre:death") == [good.stem]


@needs_linux("names that are not UTF-8")
def test_odd_paths_and_titles_print_as_text(beet):
    title = "{0} [bold]x[/bold] \x1b[31mred\x07"
    name = os.fsdecode(b"new\nline \xff.ogg")
    path = beet.add(DEATH, name, title=title).filepath

    shown = beet("metalgenre").stdout
    as_json = json.loads(beet("metalgenre", "--json").stdout)
    tagged = our_tags(path)
    path.unlink()
    failure = beet("metalgenre", check=False).stderr

    assert r"{0} [bold]x[/bold] \x1b[31mred\x07: death metal" in shown
    assert as_json["path"] == str(path)
    assert tagged["SUBGENRE"] == ["death metal"]
    assert r"new\nline \udcff.ogg" in failure
    assert len(failure.splitlines()) == 1


def test_a_hidden_track_is_found_after_the_silence(beet):
    silence = sounds.silence(600, rate=16_000)
    song = np.concatenate([silence, sounds.metal(seconds=30, rate=16_000)])
    beet.add(sounds.write(beet.folder / "in.flac", song, 16_000), "hidden.flac")

    assert beet.tag()["hidden"]["subgenre"] == "death metal"


@needs_posix("pseudo-terminals")
def test_a_terminal_shows_progress_with_rate_and_time_left(beet):
    beet.add(DEATH)
    ours, theirs = os.openpty()
    subprocess.run(
        beet.command("metalgenre"),
        env={**beet.env, "TERM": "xterm"},
        stderr=theirs,
        stdout=subprocess.DEVNULL,
        check=True,
    )

    shown = os.read(ours, 1 << 16).decode(errors="replace")

    assert all(part in shown for part in ("Tagging", "/s", "left"))


@pytest.mark.parametrize(
    ("option", "value", "allowed"),
    [
        ("genres", "overwrite", "keep, fill, add or replace"),
        ("bands", [1], "string"),
        ("min_confidence", 70, "from 0 to 1"),
        ("jobs", "many", "whole number"),
        ("metal_only", "maybe", "yes or no"),
        ("min_confidance", 0.5, "min_confidence"),
    ],
)
def test_a_wrong_option_is_named_with_what_is_allowed(beet, option, value, allowed):
    beet.configure(**{option: value})

    result = beet("metalgenre", check=False)

    assert result.returncode == 1
    assert option in result.stderr
    assert allowed in result.stderr


def test_help_lists_the_verbs_and_a_verb_can_be_a_query_word(beet):
    beet.add(DEATH, title="Crazy train")
    beet.add(OTHER_DEATH, title="Other")

    assert "evaluate" in beet("help", "metalgenre").stdout
    assert "--pretend" in beet("metalgenre", "undo", "--help").stdout
    assert "1 track:" in beet("metalgenre", "tag", "train", "-p").stdout
    assert "Other: death" in beet("metalgenre", "-p", "--", "-title:train").stdout

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metalcore_model.errors import LabelError
from metalcore_model.vocabulary import (
    Taxonomy,
    is_filler_genre,
    read_genres,
    read_labels,
    read_tags,
    read_typed,
)
from metalcore_model.vocabulary.spelling import fold, words
from metalcore_model.vocabulary.taxonomy import read_shipped

TAXONOMY = Taxonomy.load()
quick = settings(derandomize=True, max_examples=150, deadline=None)

DEATH, BLACK, DOOM = "death metal", "black metal", "doom metal"
HEAVY, THRASH, PROG = "heavy metal", "thrash metal", "progressive metal"
MELODEATH, TECH_DEATH = "melodic death metal", "technical death metal"


def as_label(reading):
    return reading.metal, reading.subgenres


@pytest.mark.parametrize(
    ("value", "subgenres"),
    [
        *[
            (spelling, [DEATH])
            for spelling in [
                *[
                    "Death Metal",
                    "death-metal",
                    "DEATH",
                    "DeathMetal",
                    "Death\xa0Métal",
                ],
                *["(22)", "22", "(22)Death Metal", "(9)(22)", "Rock; Death Metal"],
                *[
                    "Metal - Death",
                    "Metal (Death)",
                    "Metal > Death",
                    "Rock/Death Metal",
                ],
                *["Heavy Metal; Death Metal", "Death Metal [1991]", "Jazz|Death"],
            ]
        ],
        ("Melodeath", ["melodic death metal"]),
        ("Black/Death Metal", [BLACK, DEATH]),
        ("Death & Black Metal", [DEATH, BLACK]),
        ("Black and Death Metal", [BLACK, DEATH]),
        ("Death Metal/Doom Metal", [DEATH, DOOM]),
        ("Death/Doom Metal", ["death-doom metal", DEATH]),
        ("Melodic Death/Doom Metal", ["death-doom metal", MELODEATH, DEATH]),
        (
            "Thrash Metal (early); Groove Metal (later)",
            ["groove metal", "thrash metal"],
        ),
        ("Death Metal, Melodic Death Metal", ["melodic death metal", DEATH]),
        ("Thrash Metal; Speed Metal", ["thrash metal", "speed metal"]),
        ("Progressive Death Metal", ["progressive death metal", "progressive metal"]),
        ("Blackened Thrash", ["blackened thrash metal", BLACK]),
        ("Metal, Doom", [DOOM]),
        ("Nu-Metal", ["nu metal"]),
        ("Nü Metal", ["nu metal"]),
        ("Goth Metal", ["gothic metal"]),
        ("Raw Black Metal", [BLACK]),
        ("Folk/Black Metal", ["folk metal", BLACK]),
        ("Folk; Black Metal", [BLACK]),
        ("Metal; Gothic", ["gothic metal"]),
        ("Doom Metal with Folk influences", [DOOM, "folk metal"]),
        ("Heavy Metal", ["heavy metal"]),
        ("Heavy/Power Metal", ["power metal", "heavy metal"]),
        ("Rock---Thrash", ["thrash metal"]),
        ("Gothenburg", [MELODEATH]),
        ("Melodic Doom/Death Metal", ["death-doom metal", DEATH]),
        ("Atmospheric Death/Doom Metal", ["death-doom metal", DEATH]),
        ("Funeral Doom/Death Metal", ["funeral doom metal", "death-doom metal", DEATH]),
        ("Thrash Metal/Crossover", ["crossover thrash", THRASH]),
        ("Progressive Rock/Metal", [PROG]),
        ("Gothic Rock/Metal", ["gothic metal"]),
        ("black metal argentino", [BLACK]),
        ("death metal melodico chileno", [MELODEATH]),
        ("mathgrind", ["grindcore"]),
        ("raw black", [BLACK]),
        ("Swedish Death", [DEATH]),
        ("symphonic deathcore", ["deathcore", "symphonic metal"]),
        ("Technical Brutal Death Metal", ["brutal death metal", TECH_DEATH]),
        ("Technical/Avant-garde Death Metal", [TECH_DEATH, DEATH, "avant-garde metal"]),
        ("NWOBHM", ["nwobhm"]),
        ("Traditional Doom", ["traditional doom metal"]),
        ("Old-School Death", ["old school death metal"]),
        ("Melodic Metalcore", ["melodic metalcore", MELODEATH]),
        ("Extreme progressive", [PROG]),
        ("Gothic Doom", [DOOM, "gothic metal"]),
        ("Groove Thrash", ["groove metal", THRASH]),
        ("Blackened Sludge", ["sludge metal", BLACK]),
        ("New York Death Metal", [DEATH]),
        ("True Epic Black Metal", [BLACK]),
        ("Brutal/Melodic Death Metal", ["brutal death metal", MELODEATH]),
        *[
            (generic, [])
            for generic in [
                *["Metal", "(9)", "Pirate Metal", "Hard Rock & Metal", "Metal; Pop"],
                *["Alternative/Metal", "Extreme Metal", "Метал", "Metal Extremo"],
            ]
        ],
    ],
)
def test_metal(value, subgenres):
    assert as_label(read_genres([value], TAXONOMY)) == (True, tuple(subgenres))


@pytest.mark.parametrize(
    "value",
    [
        *["Deathrock", "Power Pop", "Progressive Rock", "Folk", "Doom Jazz", "(8)"],
        *[
            "Black MIDI",
            "Black Music",
            "Death Industrial",
            "Speedcore",
            "R&B",
            "Drum & Bass",
        ],
        *["Hip-Hop/Rap", "Rock; Punk", "Classical Music", "Rock 'n' Roll", "Not Metal"],
    ],
)
def test_not_metal(value):
    assert as_label(read_genres([value], TAXONOMY)) == (False, ())


@pytest.mark.parametrize(
    "value",
    [
        *["Rock", "Hard Rock", "Alternative", "Pop/Rock", "Alternative & Punk"],
        *["Flower Power", "trap pesado", "Need for Speed", "Crossover"],
        *["Industrial", "Gothic", "Progressive", "Hardcore; Punk", "Soundtrack"],
        *[
            "Thrashcore",
            "Industrial; Electronic",
            "Metallica",
            "seen live",
            "(255)",
            "",
            " / ",
            "(17)",
        ],
    ],
)
def test_teaches_nothing(value):
    assert as_label(read_genres([value], TAXONOMY)) == (None, ())


def test_several_values_read_as_one_list():
    assert read_genres(["Metal", "Symphonic"], TAXONOMY).subgenres == (
        "symphonic metal",
    )


@pytest.mark.parametrize(
    ("value", "reading"),
    [
        ("Cavernous", (True, ("cavernous",))),
        ("Pirate Metal", (True, ("pirate metal",))),
        ("Raw Black Metal (early)", (True, ("raw black metal", BLACK))),
        ("black metal; raw black metal", (True, ("raw black metal", BLACK))),
        ("folk", (True, ("folk metal",))),
        ("crust", (True, ("crust",))),
        ("Melodic/Symphonic Metal", (True, ("symphonic metal",))),
        ("Metal", (True, ())),
        ("jazz", (False, ())),
        ("not metal", (False, ())),
        ("Hard Rock", (None, ())),
    ],
)
def test_the_users_own_words_are_classes(value, reading):
    assert as_label(read_labels([value], TAXONOMY)) == reading


def test_a_users_taxonomy_outranks_the_other_genres(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("dungeon synth: {parent: black}\nhard rock:\n")
    mine = Taxonomy.load(path)
    assert as_label(read_genres(["Dungeon Synth"], mine)) == (True, ("dungeon synth",))
    assert as_label(read_genres(["Hard Rock"], mine)) == (True, ("hard rock",))


def test_every_name_reads_as_itself():
    for name in TAXONOMY.names:
        assert read_genres([TAXONOMY.title(name)], TAXONOMY).subgenres[0] == name


@pytest.mark.parametrize(
    ("subgenre", "values"),
    [
        (HEAVY, "ヘヴィメタル|ヘビー・メタル|ﾍﾋﾞｰﾒﾀﾙ|HR/HM|重金属|헤비메탈|Хэви-метал"),
        (DEATH, "デスメタル|死亡金屬|데스 메탈|Дэт-метал|Dödsmetall|ロック→デスメタル"),
        (MELODEATH, "メロディック・デス・メタル|旋律死亡金属|Death métal mélodique"),
        (THRASH, "スラッシュメタル|Трэш-метал|스래시 메탈|Pop, Rock, Metal, Thrash"),
        (PROG, "Métal progressif|Metal progresivo|Metal progresywny|前卫金属"),
        ("symphonic metal", "Metal Sinfónico|Симфонический металл|Metal symphonique"),
    ],
)
def test_names_in_other_languages(subgenre, values):
    for value in values.split("|"):
        assert read_genres([value], TAXONOMY).named == (subgenre,), value


@pytest.mark.parametrize(
    ("metal", "values"),
    [
        (None, "Pop, Rock|Rock; Pop|Pop & Rock|Pop, Rock, Alternatif et Indé"),
        (None, "Pop/Rock→Rock→Hard Rock|Pop, Rock, Alternativ und Indie|Rock/Indie"),
        (None, "Musica alternativa e indie|Alternative, Punk|Поп, Рок|ハードロック"),
        (True, "Pop, Rock, Métal|Hard Rock et Metal|Hard 'n' Heavy|北欧メタル|金屬"),
        (False, "Pop|Pop, Rock, Jazz|Musique classique|ジャズ|Хип-хоп|Rock progressif"),
    ],
)
def test_the_shelves_of_shops(metal, values):
    for value in values.split("|"):
        # beets may have split the value at its commas.
        for split in ([value], value.split(", ")):
            assert as_label(read_genres(split, TAXONOMY)) == (metal, ()), value


def test_each_translation_is_one_word_with_one_meaning():
    groups = read_shipped("translations.yaml").values()
    listed = [fold(word) for group in groups for word in group]
    assert len(set(listed)) == len(listed)
    assert [word for word in listed if word < "\u1100" and words(word) != [word]] == []


@pytest.mark.parametrize(
    ("value", "named"),
    [
        ("Thrash Metal; Speed Metal", (THRASH, "speed metal")),
        ("Heavy Metal; Thrash Metal; Speed Metal", (THRASH, "speed metal", HEAVY)),
        ("Heavy/Power Metal", (HEAVY, "power metal")),
        ("Death Metal; Black Metal; Melodeath", (MELODEATH, DEATH, BLACK)),
        ("Rock; Death Metal; Melodeath; death", (MELODEATH, DEATH)),
        ("Blackened Thrash", ("blackened thrash metal",)),
        ("Folk; Gothic", ()),
    ],
)
def test_evidence_keeps_the_order_typed_but_for_children(value, named):
    assert read_genres([value], TAXONOMY).named == named


def test_the_users_own_label_keeps_its_order():
    assert read_labels(["death; melodeath"], TAXONOMY).named == (DEATH, MELODEATH)


@pytest.mark.parametrize(
    ("genres", "style", "metal", "named", "other_music", "vague"),
    [
        # MusicBrainz lists every vote.
        ("rock; pop rock; hard rock; heavy metal", "", None, [HEAVY], 1, 2),
        ("soul; funk; jazz; doom metal", "", None, [DOOM], 3, 0),
        ("dance-pop; pop; rock; metal", "", None, [], 1, 2),
        ("folk; neofolk; metal", "", None, [], 2, 0),
        ("black metal; ambient", "", True, [BLACK], 1, 0),
        ("heavy metal; hard rock; rock", "", True, [HEAVY], 0, 2),
        ("Jazz; Soul; jazz; Other", "", False, [], 2, 0),
        ("Hardcore; Gothic", "", None, [], 0, 2),
        ("Metal; Folk", "", True, ["folk metal"], 0, 0),
        # beetcamp's style is the genre of the record label's page.
        ("folk; neofolk", "metal", False, [], 2, 0),
        ("industrial", "metal", True, [], 0, 1),
        ("doom", "electronic", True, [DOOM], 0, 0),
        # Discogs' broad genres are in the style, and before beets 2.7 in the genres.
        ("Heavy Metal", "Folk, World, & Country, Rock", True, [HEAVY], 0, 0),
        ("Metal", "Folk, World, & Country", True, [], 0, 0),
        ("Italo", "Electronic", False, [], 1, 0),
        ("Rock", "Thrash, Death Metal", True, [THRASH, DEATH], 0, 1),
    ],
)
def test_both_fields_as_plugins_fill_them(
    genres, style, metal, named, other_music, vague
):
    reading = read_tags(genres.split("; "), style, TAXONOMY)
    assert (reading.metal, list(reading.named)) == (metal, named)
    assert (reading.other_music, reading.vague) == (other_music, vague)
    assert bool(reading.subgenres) == bool(metal and named)


@pytest.mark.parametrize(
    ("genres", "style", "is_ordered"),
    [
        (["Black Metal", "Depressive Black Metal"], "Rock", False),
        (["Doom Metal", "Folk, World, & Country", "Rock"], "", False),
        (["black metal; Death Metal"], "", False),
        (["Rock"], "Death Metal, Thrash", False),
        (["Black/Death Metal"], "Rock", True),
        (["Thrash", "Death Metal"], "Electronic, Rock", True),
    ],
)
def test_a_sorted_list_has_no_order(genres, style, is_ordered):
    assert read_tags(genres, style, TAXONOMY).is_ordered is is_ordered


@pytest.mark.parametrize(
    ("text", "subgenres", "unknown"),
    [
        ("thrash", (THRASH,), {}),
        ("trash metal", (THRASH,), {}),
        ("black/death", (BLACK, DEATH), {}),
        ("Death; Doom", (DEATH, DOOM), {}),
        ("death/doom", ("death-doom metal",), {}),
        ("Heavy Metal, folk", (HEAVY, "folk metal"), {}),
        ("デスメタル", (DEATH,), {}),
        ("deth metal", ("deth metal",), {"deth metal": DEATH}),
        ("Deth Metl", ("deth metl",), {"deth metl": DEATH}),
        ("deth/black metal", ("deth", BLACK), {"deth": DEATH}),
        ("Raw Black Metal", ("raw black metal",), {"raw black metal": BLACK}),
        ("Pirate Metal", ("pirate metal",), {"pirate metal": None}),
        ("None", (), {}),
        ("not metal", (), {}),
    ],
)
def test_what_a_user_types(text, subgenres, unknown):
    assert read_typed(text, TAXONOMY) == (subgenres, unknown)


@pytest.mark.parametrize("text", ["", " ; ", "jazz", "metal", "doom; none", "x" * 101])
def test_typing_what_cannot_be_a_subgenre(text):
    with pytest.raises(LabelError, match=r"not a subgenre|at most 100"):
        read_typed(text, TAXONOMY)


def test_filler_genres():
    filler = "Metal|(9)|メタル|Other|(12)|Unknown|Autre|Hard Rock & Metal|Rock/Metal"
    filler += "|Pop, Rock, Métal|Pop/Rock→Rock→Metal|Hard 'n' Heavy|Unbekanntes Genre"
    assert [each for each in filler.split("|") if not is_filler_genre(each)] == []
    real = "Rock|Heavy Metal|Soundtrack|Metal; Doom|Metal; Pop|Pirate Metal|Rock/Other"
    assert list(filter(is_filler_genre, real.split("|"))) == []


pieces = st.sampled_from(
    [*TAXONOMY.names[::9], "metal", "folk", "rock", "and", "22", *" /;,&()[]-"]
)


@quick
@given(st.lists(st.lists(pieces | st.text(max_size=4)).map("".join), max_size=3))
def test_any_text_gives_distinct_storable_names(values):
    assert set(read_genres(values, TAXONOMY).subgenres) <= set(TAXONOMY.names)
    metal, names = as_label(read_labels(values, TAXONOMY))
    assert metal or not names
    assert len(set(names)) == len(names)
    assert all(name and not set(name) & set("/;") for name in names)


@quick
@given(st.lists(st.sampled_from(TAXONOMY.names), min_size=1), st.sampled_from(";,|"))
def test_separator_and_case_do_not_matter(names, separator):
    joined = separator.join(names).upper()
    assert read_genres([joined], TAXONOMY) == read_genres(names, TAXONOMY)

import subprocess
import sys

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from metalcore_model.errors import TaxonomyError
from metalcore_model.vocabulary.taxonomy import DATA, Taxonomy, read_shipped

TAXONOMY = Taxonomy.load()
quick = settings(derandomize=True, max_examples=150, deadline=None)


def listed(text):
    return [name.strip() for name in text.split(";")]


SHIPPED = listed("""black metal; death metal; deathcore; doom metal; folk metal;
    grindcore; heavy metal; industrial metal; melodic death metal; metalcore; nu metal;
    power metal; progressive metal; stoner metal; symphonic metal; thrash metal""")
THESIS = listed("""Avant-garde; black; death; doom; drone; gothic; grindcore;
    traditional heavy metal; industrial; melodic black; melodic death; metalcore;
    NU-metal; power; progressive; sludge; thrash""")
DISCOGS = listed("""Atmospheric Black Metal; Black Metal; Death Metal; Deathcore;
    Depressive Black Metal; Doom Metal; Folk Metal; Funeral Doom Metal; Funk Metal;
    Goregrind; Gothic Metal; Grindcore; Heavy Metal; Melodic Death Metal; Metalcore;
    Nu Metal; Pornogrind; Post-Metal; Power Metal; Progressive Metal; Sludge Metal;
    Speed Metal; Technical Death Metal; Thrash; Viking Metal; Groove Metal;
    Industrial Metal; Stoner Rock; Glam; Industrial""")
DISCOGS_BORDERS = listed("""Hard Rock; Crust; Hardcore; Melodic Hardcore;
    Post-Hardcore; Noisecore; Power Violence; Symphonic Rock; Grunge""")
LASTGENRE = listed("""alternative metal; christian metal; death/doom; celtic metal;
    old school death metal; epic doom metal; funeral doom; epic metal; medieval metal;
    pagan metal; glam metal; industrial death metal; mathcore; djent; synthcore;
    neoclassical metal; progressive power metal; crossover thrash; rap metal;
    progressive thrash metal; teutonic thrash metal; crustgrind; noisegrind; cybergrind;
    african heavy metal; blackened death metal; brutal death metal; deathgrind;
    christian black metal; crossover thrash metal; drone doom; hardcore metal;
    jazz metal; melodic metalcore; metallic hardcore; national socialist black metal;
    neo-classical metal; new wave of british heavy metal; oriental metal;
    progressive death metal; southern metal; symphonic black metal; technical metal;
    unblack metal""")
MUSICBRAINZ = listed("""atmospheric sludge metal; avant-garde metal; cyber metal;
    death-doom metal; dissonant black metal; dissonant death metal; kawaii metal;
    pagan black metal; pop metal; slam death metal; technical thrash metal; war metal;
    traditional doom metal; trance metal; trap metal; us power metal; post-metal;
    progressive metalcore; downtempo deathcore; thall; nwobhm; blackgaze; doomgaze;
    black 'n' roll; death 'n' roll; blackened crust; mincecore; neue deutsche härte""")


def load(tmp_path, text):
    path = tmp_path / "mine.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return Taxonomy.load(path)


def test_shipped_file_passes_the_checks_on_a_users_file():
    again = Taxonomy.load(DATA / "taxonomy.yaml")
    assert again.names == TAXONOMY.names


def test_shipped_file_lists_neighbours_on_both_sides():
    for name, entry in read_shipped().items():
        assert set(entry.get("neighbours", ())) == TAXONOMY.neighbours(name)


def test_names_are_spelled_as_musicbrainz_does():
    assert set(SHIPPED + MUSICBRAINZ) <= set(TAXONOMY.names)


def test_knows_the_spellings_of_other_sources():
    discogs = [f"Rock---{style}" for style in DISCOGS]
    assert [text for text in LASTGENRE + discogs if not TAXONOMY.resolve(text)] == []
    assert len({TAXONOMY.resolve(text) for text in THESIS} - {None}) == 17


@pytest.mark.parametrize("style", DISCOGS_BORDERS)
def test_styles_on_the_edge_are_placed_but_are_not_subgenres(style):
    assert TAXONOMY.resolve(style) is None
    assert TAXONOMY.bordered_by(f"Rock---{style}") in TAXONOMY.names


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("death", "death metal"),
        ("DeathMetal", "death metal"),
        (" MELO-DEATH ", "melodic death metal"),
        ("Nü_Metal", "nu metal"),
        ("prog", "progressive metal"),
        ("Death/Doom", "death-doom metal"),
        ("Death & Roll", "death 'n' roll"),
        ("Neue Deutsche Harte", "neue deutsche härte"),
        ("grindcore metal", "grindcore"),
        *[(trap, None) for trap in ["deathrock", "doomcore", "power pop", "metal", ""]],
    ],
)
def test_resolve(text, name):
    assert TAXONOMY.resolve(text) == name


def test_hierarchy():
    assert TAXONOMY.lineage("slam death metal") == (
        "slam death metal",
        "brutal death metal",
        "death metal",
    )
    assert TAXONOMY.in_family("melodic death metal", "death metal")
    assert TAXONOMY.in_family("atmospheric sludge metal", "doom metal")
    assert not TAXONOMY.in_family("death metal", "melodic death metal")
    assert not any(
        TAXONOMY.is_within(name, "heavy metal")
        for name in SHIPPED
        if name != "heavy metal"
    )


@pytest.mark.parametrize(
    ("first", "second", "acceptable"),
    [
        ("heavy metal", "power metal", True),
        ("heavy metal", "death metal", False),
        ("heavy metal", "black metal", False),
        ("heavy metal", "melodic death metal", False),
        ("death metal", "melodic death metal", True),
        ("technical death metal", "brutal death metal", True),
        ("technical death metal", "grindcore", True),
        ("melodic death metal", "grindcore", False),
        ("speed metal", "thrash metal", True),
        ("my own", "my own", True),
        ("my own", "doom metal", False),
    ],
)
def test_acceptable(first, second, acceptable):
    assert TAXONOMY.acceptable(first, second) is acceptable
    assert TAXONOMY.acceptable(second, first) is acceptable


def test_the_tree_holds_every_name_once():
    def below(name):
        return [n for child in TAXONOMY.children(name) for n in (child, *below(child))]

    assert tuple(sorted(below(None))) == TAXONOMY.names


def test_the_relation_is_tight():
    counts = [len(TAXONOMY.neighbours(name)) for name in SHIPPED]
    assert min(counts) >= 2
    assert max(counts) <= 5
    assert sum(counts) / len(counts) <= 4


def test_an_unknown_name_stands_alone():
    assert TAXONOMY.lineage("cavernous") == ("cavernous",)
    assert TAXONOMY.family("cavernous") == "cavernous"
    assert TAXONOMY.neighbours("cavernous") == frozenset()


def test_titles_resolve_back():
    assert TAXONOMY.title("post-metal") == "Post-Metal"
    assert TAXONOMY.title("nwobhm") == "NWOBHM"
    assert all(TAXONOMY.resolve(TAXONOMY.title(n)) == n for n in TAXONOMY.names)


def test_suggest():
    assert TAXONOMY.suggest("melodik deth") == "melodic death metal"
    assert TAXONOMY.suggest("polka") is None


@quick
@given(st.text())
@example("a\u037eb")
@example("J\u030c")
def test_normalised_names_are_storable_and_stable(text):
    name = TAXONOMY.normalise(text)
    assert not set(name) & set("/;\0\n")
    assert TAXONOMY.normalise(name) == name


def test_normalise_is_stable_when_cleaning_makes_a_known_name():
    assert TAXONOMY.normalise("black/death") == "blackened death metal"


def test_loading_needs_no_numpy():
    code = (
        "import sys; from metalcore_model.vocabulary.taxonomy import Taxonomy;"
        "Taxonomy.load(); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_users_file_extends_and_overrides(tmp_path):
    mine = load(
        tmp_path,
        """
Cavernous Death Metal:
  parent: Murk
  aliases: caverncore, cavern death
murk: {parent: death}
melodeath: {parent: null, aliases: [göteborg]}
thrash metal: {neighbors: [power]}
hard rock:
""",
    )
    assert mine.resolve("Caverncore") == "cavernous death metal"
    assert mine.family("cavernous death metal") == "death metal"
    assert mine.resolve("goteborg") == mine.resolve("mdm") == "melodic death metal"
    assert mine.parent("melodic death metal") is None
    assert mine.neighbours("thrash metal") == {"power metal"}
    assert "thrash metal" not in mine.neighbours("death metal")
    assert mine.resolve("Hard Rock") == "hard rock"
    assert Taxonomy.load().resolve("caverncore") is None


def test_anchors_work_and_everything_is_a_name(tmp_path):
    mine = load(
        tmp_path, "1349: &a {parent: black}\nno: {<<: *a, aliases: [2001-01-01]}"
    )
    assert mine.parent("1349") == mine.parent("no") == "black metal"
    assert mine.aliases("no") == ("2001-01-01",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    mine = load(tmp_path, "röck:\r\n  parent: doom\r\n".encode(encoding))
    assert mine.parent("röck") == "doom metal"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: {parent: b}\nb: {parent: a}", "cycle: a > b > a"),
        ("death: {parent: melodeath}", "cycle: death metal > melodic death metal"),
        ("a: {parent: deth metal}", "unknown parent .* did you mean 'death metal'"),
        ("a: {neighbours: [zzz]}", "unknown neighbour 'zzz'"),
        ("a: {neighbours: [a]}", "own neighbour"),
        ("a: {parnet: doom}", "unknown key 'parnet'; did you mean 'parent'"),
        ("a: {aliases: [Melodeath]}", "already means 'melodic death metal'"),
        ("a: {aliases: [x]}\nb: {aliases: [X]}", "already means 'a'"),
        ("a: {borders: [doom]}", "is a subgenre"),
        ("a: {}\na: {}", "line 2: 'a' is given twice"),
        ("a: {aliases: [null]}", "is empty"),
        ("a: !!bool x", "line 1: remove the YAML tag"),
        ("a:\n  title: !!timestamp x", "line 2: remove the YAML tag"),
        ('a: {title: "\\Uffffffff"}', "not valid YAML"),
        ('a: {title: "a\\0b"}', "cannot be stored"),
        ('a: {title: "a\\ud800"}', "cannot be stored"),
        ("a: !!map x", "not valid YAML"),
        ("a: &loop {aliases: *loop}", "limit of 50,000"),
        pytest.param(
            f"a: {{borders: &x [{'b,' * 1000}]}}\n"
            + "".join(f"n{i}: {{borders: *x}}\n" for i in range(100)),
            "limit of 50,000",
            id="reuse",
        ),
        pytest.param(
            "n0: &n0 {title: a}\n"
            + "".join(
                f"n{i + 1}: &n{i + 1} {{<<: [*n{i}, *n{i}]}}\n" for i in range(60)
            ),
            "limit of 50,000",
            id="merges",
        ),
        ("a: {parent: [doom, death]}", "must be one name"),
        ("a: doom", "expected keys"),
        ("metal: {}", "the whole genre"),
        ("- a\n- b", "expected a subgenre's name"),
        ("a:\n\tparent: doom", "line 2: not valid YAML"),
        ("a: !!python/name:len", "remove the YAML tag"),
        ("röck:".encode("cp1252"), "UTF-8"),
        pytest.param("a: " + "[" * 5000, "nested too deeply", id="nesting"),
        pytest.param("#" * 300_000, "limit of 256 kB", id="size"),
        pytest.param(
            "".join(f"n{i + 1}: {{parent: n{i}}}\n" for i in range(30)) + "n0:",
            "levels deep",
            id="depth",
        ),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(TaxonomyError, match=rf"mine\.yaml: .*{message}"):
        load(tmp_path, text)


def test_a_missing_file(tmp_path):
    with pytest.raises(TaxonomyError, match=r"absent\.yaml: No such file"):
        Taxonomy.load(tmp_path / "absent.yaml")

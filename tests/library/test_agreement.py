import pytest

from metalcore_model.evaluation.label_agreement import (
    measure_agreement,
    pair_up,
)
from metalcore_model.vocabulary.taxonomy import Taxonomy

TAXONOMY = Taxonomy.load()

# Mitri, Uitdenbogerd and Ciesielski (2004): the upper triangle of Table 5, and
# Table 3's percentage and total for each category.
TABLE_5 = {
    "classical": [9, 0, 1, 1, 0, 1, 0],
    "dance": [10, 10, 0, 0, 1, 1],
    "electronic": [4, 0, 1, 7, 3],
    "folk": [1, 0, 3, 2],
    "hip-hop": [8, 1, 1],
    "pop": [14, 22],
    "rock": [26],
}
TABLE_3 = {
    "classical": (75, 12),
    "dance": (45, 22),
    "electronic": (15, 26),
    "folk": (14, 7),
    "hip-hop": (80, 10),
    "pop": (29, 49),
    "rock": (48, 54),
}
PAIRS = [
    (first, second)
    for start, (first, counts) in enumerate(TABLE_5.items())
    for second, count in zip(list(TABLE_5)[start:], counts, strict=True)
    for _ in range(count)
]


def table_3(pairs):
    categories = measure_agreement(pairs, TAXONOMY).categories
    return {each.name: (round(100 * each.agreement), each.total) for each in categories}


def test_table_5_gives_table_3_but_for_one_track():
    assert table_3(PAIRS) == TABLE_3 | {"hip-hop": (73, 11), "rock": (47, 55)}
    assert table_3([pair for pair in PAIRS if pair != ("hip-hop", "rock")]) == TABLE_3


def test_table_5_falls_short_of_table_1():
    result = measure_agreement(PAIRS, TAXONOMY)
    assert (result.tracks, round(100 * result.disagreement)) == (127, 43)
    assert result.confusions[0] == (("pop", "rock"), 22)


def test_the_four_sets_of_table_1_pool_to_its_overall_rate():
    sets = [[("a", "b")] * n + [("a", "a")] * (32 - n) for n in (13, 12, 19, 17)]
    sets.append([pair for pairs in sets for pair in pairs])
    rates = [measure_agreement(pairs, TAXONOMY).disagreement for pairs in sets]
    assert [round(100 * rate) for rate in rates] == [41, 38, 59, 53, 48]


def test_kappa_is_agreement_beyond_chance():
    pairs = [("a", "a")] * 3 + [("b", "b")] * 3 + [("a", "b"), ("b", "a")]
    assert measure_agreement(pairs, TAXONOMY).kappa == pytest.approx(0.5)


def test_one_label_for_everything_has_no_kappa():
    result = measure_agreement([("doom metal", "doom metal")], TAXONOMY)
    assert (result.disagreement, result.kappa, result.acceptable) == (0, None, None)


def test_share_of_acceptable_disagreements():
    pairs = [("heavy metal", other) for other in ("power metal", "black metal")]
    assert measure_agreement(pairs, TAXONOMY).acceptable == 0.5


def test_any_shared_name_agrees_and_unlabelled_tracks_drop_out():
    first, second = [["a", "b"], ["a"], [], ["a"]], [["b"], ["c", "d"], ["a"], []]
    assert pair_up(first, second) == [("b", "b"), ("a", "c")]

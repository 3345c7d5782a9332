import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr
from sklearn.datasets import make_blobs
from sklearn.utils.estimator_checks import check_estimator

from metalcore_model.learn.lattice import TOPOLOGIES, Lattice, default_shape
from metalcore_model.learn.som import SelfOrganisingMap

every_variant = pytest.mark.parametrize(
    "variant",
    [
        {"topology": topology, "neighbourhood": neighbourhood}
        for topology in TOPOLOGIES
        for neighbourhood in ("gaussian", "bubble")
    ],
    ids=lambda variant: "-".join(variant.values()),
)


def blobs():
    return make_blobs(600, n_features=12, centers=4, random_state=0)


def test_it_is_a_scikit_learn_estimator():
    check_estimator(SelfOrganisingMap(4, 3, tuning_epochs=3), on_skip=None)


@pytest.mark.parametrize(("topology", "most"), [("hexagonal", 6), ("rectangular", 4)])
def test_inner_cells_touch_six_or_four_others(topology, most):
    touching = Lattice(5, 5, topology).touching.sum(axis=1).reshape(5, 5)
    assert (touching[1:-1, 1:-1] == most).all()
    assert touching[0, 0] == 2


@every_variant
def test_a_curved_sheet_is_unfolded(variant):
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, 1500))
    sheet = np.column_stack([x, x, x, y, y, np.sin(2 * x)])
    som = SelfOrganisingMap(11, 9, **variant).fit(sheet)
    places = som.lattice_.centres[som.labels_]
    assert spearmanr(pdist(places[:300]), pdist(sheet[:300])).statistic > 0.85
    assert som.topographic_error_ < 0.15


@every_variant
def test_clusters_get_their_own_cells_with_ridges_between(variant):
    samples, clusters = blobs()
    som = SelfOrganisingMap(9, 7, **variant).fit(samples)
    occupied = np.unique(som.labels_)
    assert all(len(set(clusters[som.labels_ == cell])) == 1 for cell in occupied)
    ridges = np.delete(som.u_matrix_, occupied)
    assert ridges.mean() > 1.5 * som.u_matrix_[som.labels_].mean()


@every_variant
def test_the_errors_and_the_u_matrix_follow_their_definitions(variant):
    samples, _ = blobs()
    som = SelfOrganisingMap(6, 5, **variant).fit(samples)
    distances = cdist((samples - samples.mean(0)) / samples.std(0), som.codebook_)
    touching = som.lattice_.touching[som.labels_]
    runner_up = np.sort(distances, axis=1)[:, 1]
    apart = distances.min(axis=1, where=touching, initial=np.inf) > runner_up + 1e-6
    between = cdist(som.codebook_, som.codebook_)
    heights = between.mean(axis=1, where=som.lattice_.touching)

    assert som.quantisation_error_ == pytest.approx(distances.min(1).mean(), rel=1e-4)
    assert som.topographic_error_ == pytest.approx(apart.mean(), abs=0.01)
    assert som.u_matrix_ == pytest.approx(heights, rel=1e-4)
    assert (som.predict(samples) == som.labels_).all()


@every_variant
@pytest.mark.parametrize("count", [2, 8, 600])
def test_the_order_in_which_sums_are_rounded_does_not_change_the_map(variant, count):
    """Processors differ in that order, and so do features that are listed backwards."""
    samples = blobs()[0][:count]
    one, other = (
        SelfOrganisingMap(**variant).fit(each) for each in (samples, samples[:, ::-1])
    )
    assert one.labels_.tolist() == other.labels_.tolist()
    assert one.topographic_error_ == other.topographic_error_


def test_fine_tuning_lowers_the_quantisation_error():
    samples, _ = blobs()
    ordered = SelfOrganisingMap(tuning_epochs=0).fit(samples)
    tuned = SelfOrganisingMap().fit(samples)
    assert tuned.quantisation_error_ < 0.8 * ordered.quantisation_error_


def test_the_units_of_a_feature_do_not_matter():
    samples, _ = blobs()
    rescaled = samples * 2.0 ** np.arange(-18, 18, 3)
    plain = SelfOrganisingMap().fit(samples)
    assert (SelfOrganisingMap().fit(rescaled).labels_ == plain.labels_).all()


@pytest.mark.parametrize(
    "wrong", [{"topology": "torus"}, {"neighbourhood": "cone"}, {"rows": 1}]
)
def test_a_bad_setting_is_named(wrong):
    [value] = wrong.values()
    with pytest.raises(ValueError, match=str(value)):
        SelfOrganisingMap(**wrong).fit(blobs()[0])


@settings(derandomize=True, max_examples=30, deadline=None)
@given(
    count=st.integers(1, 40),
    width=st.integers(1, 5),
    levels=st.integers(1, 4),
    neighbourhood=st.sampled_from(["gaussian", "bubble"]),
)
def test_tiny_constant_and_repeated_data_give_a_finite_map(
    count, width, levels, neighbourhood
):
    samples = np.random.default_rng(count).integers(levels, size=(count, width))
    som = SelfOrganisingMap(*default_shape(count), neighbourhood=neighbourhood)
    som.fit(samples)
    assert np.isfinite(som.u_matrix_).all()
    assert 0 <= som.labels_.min() <= som.labels_.max() < som.lattice_.size

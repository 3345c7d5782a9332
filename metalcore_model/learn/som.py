"""Kohonen's self-organising map, as Mitri et al. (2004) use it, trained in batches."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.preprocessing import StandardScaler
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from metalcore_model.arrays import Bools, Floats, Ints
from metalcore_model.learn.lattice import Lattice

# Where the fine-tuning phase ends. Any narrower, and the cells stop pulling on their
# neighbours: the map becomes k-means and loses its order.
FINAL_RADIUS = {"gaussian": 0.6, "bubble": 1.0}
# In standard deviations. One freak value must not claim a corner of the map.
OUTLIER_LIMIT = 5.0
# Cells that share their samples get equal prototypes. Squared distances this close
# are a tie, which the first cell wins on every processor, however it rounds.
_TIE = 1e-8
_BATCH = 2048


class SelfOrganisingMap(BaseEstimator):
    """A grid of prototypes in which neighbouring cells hold similar samples.

    Features are standardised, and the prototypes start on the plane of the first two
    principal components, so the same samples always give the same map. The ordering
    phase shrinks the neighbourhood from `ordering_radius` to `tuning_radius`, and the
    fine-tuning phase from there to about one cell; the defaults are the paper's. Each
    epoch moves every prototype to the mean of its neighbourhood's samples, which is
    why there is no learning rate.

    Attributes:
        lattice_: The grid.
        codebook_: [cells, features], the prototypes, in standard deviations.
        labels_: [samples], each training sample's cell.
        quantisation_error_: The mean distance from a sample to its cell's prototype.
        topographic_error_: The share of samples whose two nearest prototypes are in
            cells that do not touch. A tie counts in favour of the map.
        edge_heights_: The U-matrix: the distance between the prototypes on the two
            sides of each of `lattice_.edges`.
        u_matrix_: [cells], the mean height of each cell's edges.
    """

    def __init__(
        self,
        columns: int = 11,
        rows: int = 11,
        *,
        topology: str = "hexagonal",
        neighbourhood: str = "gaussian",
        ordering_radius: float = 10.0,
        tuning_radius: float = 3.0,
        ordering_epochs: int = 5,
        tuning_epochs: int = 20,
    ) -> None:
        self.columns = columns
        self.rows = rows
        self.topology = topology
        self.neighbourhood = neighbourhood
        self.ordering_radius = ordering_radius
        self.tuning_radius = tuning_radius
        self.ordering_epochs = ordering_epochs
        self.tuning_epochs = tuning_epochs

    def fit(self, X: ArrayLike, y: Any = None) -> "SelfOrganisingMap":
        """Train on X [samples, features]; y is ignored."""
        features = validate_data(self, X, dtype=[np.float64, np.float32])
        if self.neighbourhood not in FINAL_RADIUS:
            raise ValueError(
                f"neighbourhood must be in {tuple(FINAL_RADIUS)}: "
                f"{self.neighbourhood!r}"
            )
        self.lattice_ = Lattice(self.columns, self.rows, self.topology)
        self.scaler_ = StandardScaler()
        for batch in _batches(features):
            self.scaler_.partial_fit(batch)
        samples = self._standardise(features)
        self.codebook_ = _principal_plane(samples, self.lattice_)
        for radius in self._radii():
            self._train_epoch(samples, radius)
        self._measure(samples)
        return self

    def predict(self, X: ArrayLike) -> Ints:
        """Find the cell whose prototype is nearest to each sample."""
        check_is_fitted(self)
        features = validate_data(self, X, reset=False, dtype=[np.float64, np.float32])
        return self._winners(self._standardise(features))

    def _standardise(self, features: Floats) -> Floats:
        scaled = self.scaler_.transform(features).astype(np.float32, copy=False)
        return np.clip(scaled, -OUTLIER_LIMIT, OUTLIER_LIMIT, out=scaled)

    def _radii(self) -> Floats:
        # A bubble that covers the whole grid would make all prototypes equal.
        widest = max(self.columns, self.rows) / 2
        start, middle = np.minimum([self.ordering_radius, self.tuning_radius], widest)
        ordering = np.linspace(start, middle, self.ordering_epochs, endpoint=False)
        end = FINAL_RADIUS[self.neighbourhood]
        return np.concatenate([ordering, np.geomspace(middle, end, self.tuning_epochs)])

    def _train_epoch(self, samples: Floats, radius: float) -> None:
        count, distances = len(samples), self.lattice_.distances
        members = csr_array(
            (np.ones(count, np.float32), (self._winners(samples), np.arange(count))),
            shape=(self.lattice_.size, count),
        )
        # [cells, cells]: how much a sample in one cell counts for another cell.
        if self.neighbourhood == "bubble":
            pull = (distances <= radius).astype(float)
        else:
            pull = np.exp(-0.5 * (distances / radius) ** 2)
        totals = pull @ (members @ samples)
        weights = pull @ members.sum(axis=1)
        reached = weights > 0
        self.codebook_[reached] = totals[reached] / weights[reached, None]

    def _closeness(self, batch: Floats) -> Floats:
        """[samples, cells]: greatest for the nearest prototype."""
        return batch @ self.codebook_.T - 0.5 * (self.codebook_**2).sum(axis=1)

    def _winners(self, samples: Floats) -> Ints:
        found = [_best(self._closeness(batch)).argmax(1) for batch in _batches(samples)]
        return np.concatenate(found)

    def _measure(self, samples: Floats) -> None:
        self.labels_ = self._winners(samples)
        distance = apart = 0.0
        for batch in _batches(samples):
            winners, others = self._winners(batch), self._closeness(batch)
            others[np.arange(len(winners)), winners] = -np.inf
            apart += np.sum(~(_best(others) & self.lattice_.touching[winners]).any(1))
            distance += np.linalg.norm(batch - self.codebook_[winners], axis=1).sum()
        self.quantisation_error_ = float(distance / len(samples))
        self.topographic_error_ = float(apart / len(samples))

        edges = self.lattice_.edges
        steps = self.codebook_[edges[:, 0]] - self.codebook_[edges[:, 1]]
        self.edge_heights_ = np.linalg.norm(steps, axis=1)
        sums = np.bincount(edges.ravel(), weights=self.edge_heights_.repeat(2))
        self.u_matrix_ = sums / np.bincount(edges.ravel())


def _batches(samples: Floats) -> Iterator[Floats]:
    """Yield double precision: in single, rounding would change the whole map."""
    return (samples[b].astype(float) for b in gen_batches(len(samples), _BATCH))


def _best(closeness: Floats) -> Bools:
    """[samples, cells]: the nearest cell, and any that ties with it."""
    return closeness >= closeness.max(axis=1, keepdims=True) - _TIE


def _principal_plane(samples: Floats, lattice: Lattice) -> Floats:
    """Prototypes spread over the two main axes of centred samples, widest first."""
    covariance = sum(batch.T @ batch for batch in _batches(samples)) / len(samples)
    _, variances, axes = np.linalg.svd(covariance, hermitian=True)
    spread = axes[:2] * np.sqrt(variances[:2, None])
    spread[spread @ samples[0] < 0] *= -1  # an axis may come out either way round
    places = lattice.centres - lattice.centres.mean(axis=0)
    places /= places.std(axis=0)
    if lattice.rows > lattice.columns:
        places = places[:, ::-1]
    return places[:, : len(spread)] @ spread

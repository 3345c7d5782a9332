"""The papers' classifiers and selectors against Weka's: same answers, no slower.

Needs Debian's `weka` and a JDK. To check more data, list in $WEKA_ARFF files from
`beet metalgenre features --format arff --no-text`, with a class on every row.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.datasets import make_classification
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from threadpoolctl import threadpool_limits

from benchmarks.timing import Result, cpu_seconds
from benchmarks.weka_runner import COUNTERPARTS, EXAMPLES, JAR, DataSet, Weka
from metalcore_model.arrays import Ints
from metalcore_model.learn import SELECTORS, make_classifier, make_selector
from metalcore_model.report import FeatureTable, write_arff

BUNDLED = ("iris", "diabetes", "glass", "ionosphere", "segment-challenge", "unbalanced")
CHECKED = ("c45", "c45-unpruned", "oner", "adaboost", "knn")
PRINTED = ("c45", "c45-unpruned", "oner")
FOLDS = 10
ALLOWED_POINTS = 2.0
SIZES = (210, 2000)
LEAST_BUDGET = 10.0  # CPU seconds for Weka, or twice our time if that is more

_TEST = re.compile(r"^[| ]*(\S+) (<=|>) ([-+.\deE]+)(?:: (.+) \((.+)\))?$", re.M)
_OUR_CUT = re.compile(r"^(\S+) (?:<|>=) (\S+): (.+) \(", re.M)
_WEKA_CUT = re.compile(r"^\t(?:<|>=) (\S+)\t-> (.+)$", re.M)


def run() -> Iterator[Result]:
    if not JAR.exists() or not shutil.which("javac"):
        print("skipped: needs Weka and a JDK (apt install weka default-jdk-headless)")
        return
    with TemporaryDirectory() as name, threadpool_limits(1):
        weka = Weka(Path(name))
        made_up = [_exported(Path(name), tracks) for tracks in SIZES]
        extra = filter(None, os.environ.get("WEKA_ARFF", "").split(os.pathsep))
        paths = [*(EXAMPLES / f"{each}.arff" for each in BUNDLED), *map(Path, extra)]
        for data in (*map(DataSet.read, paths), made_up[0]):
            yield from agreement(weka, data)
        for data in made_up:
            for method in COUNTERPARTS:
                yield speed(weka, method, data)


def agreement(weka: Weka, data: DataSet) -> Iterator[Result]:
    """Accuracy on the same folds. The name says how closely the rest agrees."""
    split = PredefinedSplit(np.arange(len(data.labels)) % FOLDS)
    for method in CHECKED:
        theirs, model = weka.guesses_and_model(method, data, FOLDS)
        classifier = make_classifier(method)
        ours = cross_val_predict(classifier, data.features, data.labels, cv=split)
        remarks = f"{np.count_nonzero(ours != theirs)} of {len(ours)} guesses differ"
        if method in PRINTED:
            same = _same_model(method, data, model)
            remarks += ", same model" if same else ", DIFFERENT model"
        errors, reference = _error_rate(ours, data), _error_rate(theirs, data)
        name = f"{method} on {data.path.stem} ({remarks})"
        limit = 1 + ALLOWED_POINTS / reference
        yield Result(name, errors, reference, "Weka", limit, unit="% errors")
    subset = set(make_selector("cfs").fit(data.features, data.labels).selected_)
    expected = set(weka.subset("cfs", data))
    remark = "same subset" if subset == expected else "DIFFERENT subset"
    name = f"cfs on {data.path.stem} ({remark})"
    yield Result(name, len(subset), len(expected), "Weka", unit="features")


def speed(weka: Weka, method: str, data: DataSet) -> Result:
    """Select, or fit and then classify every row, with both sides warmed up."""

    def work(rows: slice = slice(None), columns: slice = slice(None)) -> None:
        features = np.ascontiguousarray(data.features[rows, columns])
        names = data.classes[data.labels[rows]]
        if method in SELECTORS:
            make_selector(method).fit(features, names)
        else:
            make_classifier(method).fit(features, names).predict(features)

    work(slice(50), slice(3))
    ours = cpu_seconds(work, repeats=1 if method.startswith("wrapper") else 5)
    budget = max(LEAST_BUDGET, 2 * ours)
    theirs = weka.seconds(method, data, budget)
    name = f"{method} on {len(data.labels):,} tracks"
    if theirs is None:
        return Result(name, ours, budget, "Weka (stopped: it takes more)", 1.0)
    return Result(name, ours, theirs, "Weka", 1.0)


def _error_rate(guesses: Ints, data: DataSet) -> float:
    return 100 * float(np.mean(guesses != data.labels))


def _same_model(method: str, data: DataSet, printed: str) -> bool:
    classifier = make_classifier(method).fit(data.features, data.labels)
    named = replace(classifier.fitted_, classes_=data.classes[classifier.classes_])
    described = named.fitted_.describe(data.columns)
    if method == "oner":
        feature = printed.split(":", 1)[0]
        ours = _OUR_CUT.findall(described)
        theirs = [(feature, *cut) for cut in _WEKA_CUT.findall(printed)]
    else:
        ours, theirs = _TEST.findall(described), _TEST.findall(printed)
    if len(ours) != len(theirs):
        return False
    our_words, their_words = (
        [word for line in lines for part in line for word in part.split("/")]
        for lines in (ours, theirs)
    )
    return len(our_words) == len(their_words) and all(
        map(_alike, our_words, their_words)
    )


def _alike(ours: str, theirs: str) -> bool:
    """We print six digits, and Weka six decimals."""
    try:
        return bool(np.isclose(float(ours), float(theirs), rtol=1e-5, atol=1e-6))
    except ValueError:
        return ours == theirs


def _exported(folder: Path, tracks: int) -> DataSet:
    """Seven overlapping classes in 200 features, the shape of the thesis's data."""
    features, labels = make_classification(
        tracks,
        n_features=200,
        n_informative=12,
        n_redundant=30,
        n_classes=7,
        n_clusters_per_class=1,
        random_state=0,
    )
    columns = [f"feature{index}" for index in range(features.shape[1])]
    classes = [f"class{index}" for index in range(labels.max() + 1)]
    rows = (
        ((), row.astype("float32"), classes[label])
        for row, label in zip(features, labels, strict=True)
    )
    path = folder / f"made-up-{tracks}.arff"
    with path.open("w", encoding="utf-8") as stream:
        write_arff(stream, FeatureTable(path.stem, (), columns, classes), rows)
    return DataSet.read(path)

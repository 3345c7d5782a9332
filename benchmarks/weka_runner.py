"""Running Debian's Weka, through WekaRunner.java, on ARFF files."""

from __future__ import annotations

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.io import arff

from metalcore_model.arrays import Floats, Ints, Strings

JAR = Path("/usr/share/java/weka.jar")
EXAMPLES = Path("/usr/share/doc/weka/examples")

_TREE = "weka.classifiers.trees.J48"
_NEIGHBOURS = "weka.classifiers.lazy.IBk"
# The high threshold keeps Weka from repeating each cross-validation, as we never do.
_WRAPPER = "weka.attributeSelection.WrapperSubsetEval -F 5 -T 1000 -B"

COUNTERPARTS = {
    "c45": _TREE,
    "c45-unpruned": f"{_TREE} -U",
    "adaboost": f"weka.classifiers.meta.AdaBoostM1 -I 30 -W {_TREE}",
    "knn": f"{_NEIGHBOURS} -K 2",
    "oner": "weka.classifiers.rules.OneR",
    "zeror": "weka.classifiers.rules.ZeroR",
    "cfs": "weka.attributeSelection.CfsSubsetEval",
    "wrapper-knn": f"{_WRAPPER} {_NEIGHBOURS} -- -K 2",
    "wrapper-c45": f"{_WRAPPER} {_TREE}",
}


@dataclass(frozen=True)
class DataSet:
    path: Path
    columns: list[str]
    features: Floats
    classes: Strings  # in the file's order, which settles ties
    labels: Ints

    @classmethod
    def read(cls, path: Path) -> DataSet:
        """Read numeric features followed by a class, with nothing missing."""
        rows, header = arff.loadarff(path)
        *columns, target = header.names()
        classes = header[target][1]
        labels = [classes.index(name.decode()) for name in rows[target]]
        features = np.column_stack([rows[column] for column in columns])
        columns, classes = ([n.strip("'") for n in part] for part in (columns, classes))
        return cls(path, columns, features, np.array(classes), np.array(labels))


class Weka:
    def __init__(self, folder: Path) -> None:
        source = Path(__file__).with_name("WekaRunner.java")
        subprocess.run(["javac", "-cp", JAR, "-d", folder, source], check=True)
        self._command = ["java", "-cp", f"{JAR}:{folder}", source.stem]

    def subset(self, method: str, data: DataSet) -> list[int]:
        return json.loads(self._call("check", 0, method, data))

    def guesses_and_model(
        self, method: str, data: DataSet, folds: int
    ) -> tuple[Ints, str]:
        """Out-of-fold guesses, row i in fold i % folds; and the model of all rows."""
        guesses, model = self._call("check", folds, method, data).split("\n", 1)
        return np.array(json.loads(guesses)), model

    def seconds(self, method: str, data: DataSet, budget: float) -> float | None:
        """The fastest of the runs that finish within `budget` CPU seconds, if any."""
        runs = self._call("time", budget, method, data).split()
        return min(map(float, runs), default=None)

    def _call(self, task: str, number: float, method: str, data: DataSet) -> str:
        arguments = [task, str(number), str(data.path), *COUNTERPARTS[method].split()]
        return subprocess.check_output([*self._command, *arguments], text=True)

"""For the suite `auto`: the public data sets, split as a run splits them, and the peers."""

import functools
import importlib.util
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading

from ssl_exp.arrays import UNLABELED, Codes, Features
from ssl_exp.config.recipe import Sampling
from ssl_exp.data.bank import load_bank
from ssl_exp.data.digits import load_digits
from ssl_exp.data.file import load_file
from ssl_exp.data.table import Table
from ssl_exp.evaluation.prepare import encode
from ssl_exp.evaluation.splits import partition
from ssl_exp.io.downloads import data_folder

FILES: dict[str, dict[str, Any]] = {
    "adult": {"path": "adult.data", "target": 14},
    "online shoppers": {"path": "online_shoppers_intention.csv", "target": "Revenue"},
    "spambase": {"path": "spambase.data", "target": 57},
    "pendigits": {"path": "pendigits.tra", "target": 16},
    "wine quality": {"path": "winequality-red.csv", "target": "quality"},
    "ai4i": {
        "path": "ai4i2020.csv",
        "target": "Machine failure",
        "drop": ["TWF", "HDF", "PWF", "OSF", "RNF"],
    },
    "SMS": {"path": "SMSSpamCollection", "target": 0},
    "a9a": {"path": "a9a", "target": None},
}
NAMED = {
    "bank": load_bank,
    "bank_precall": lambda: load_bank(["duration"]),
    "digits": lambda: load_digits(9),
}


def is_present(name: str) -> bool:
    return name in NAMED or (data_folder() / FILES[name]["path"]).is_file()


def overrides(name: str) -> list[str]:
    if name in NAMED:
        return [f"dataset={name}"]
    return ["dataset=file", *(f"dataset.{k}={v!r}" for k, v in _settings(name).items())]


def _settings(name: str) -> dict[str, Any]:
    return FILES[name] | {"path": str(data_folder() / FILES[name]["path"])}


@functools.cache
def _table(name: str) -> Table:
    return NAMED[name]() if name in NAMED else load_file(**_settings(name))


class Split(NamedTuple):
    X: Features
    y: Codes
    truth: Codes
    test: Features
    answers: Codes

    def f1(self, predicted: Codes) -> float:
        average = "binary" if self.truth.max() == 1 else "macro"
        return f1_score(self.answers, predicted, average=average)


def split(name: str, labels: int, seed: int, hide: str = "stratified") -> Split:
    table = _table(name)
    rows = partition(table, Sampling(seed, "random", hide, None, None, labels))
    encoded, truth = encode(table, rows.train, rows.test, {}), table.codes[rows.train]
    y = np.full(len(truth), UNLABELED)
    y[rows.observed] = truth[rows.observed]
    return Split(encoded.train.X, y, truth, encoded.test.X, table.codes[rows.test])


def _balanced_logistic() -> Any:
    return LogisticRegression(class_weight="balanced", max_iter=1000)


def peer_scores(data: Split) -> dict[str, float]:
    """The test F1 of scikit-learn's strongest simple choices."""
    peers = {
        "balanced logistic regression": _balanced_logistic(),
        "standardized logistic regression": make_pipeline(StandardScaler(), _balanced_logistic()),
        "balanced forest": RandomForestClassifier(class_weight="balanced", random_state=0),
    }
    if data.truth.max() == 1:
        forest = RandomForestClassifier(random_state=0)
        peers["forest, tuned threshold"] = TunedThresholdClassifierCV(forest, scoring="f1", cv=3)
    labeled = data.y != UNLABELED
    fitted = {name: peer.fit(data.X[labeled], data.y[labeled]) for name, peer in peers.items()}
    if data.truth.max() > 1:
        fitted["label spreading"] = LabelSpreading("knn", alpha=0.8).fit(data.X, data.y)
    return {name: data.f1(peer.predict(data.test)) for name, peer in fitted.items()}


def activeml_scores(data: Split, budget: int, rounds: int) -> dict[str, float]:
    """The test F1 after scikit-activeml's margin sampling, by model; empty if it is absent."""
    if importlib.util.find_spec("skactiveml") is None:
        return {}
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.pool import UncertaintySampling

    scaler = StandardScaler().fit(data.X)
    X, test = scaler.transform(data.X), scaler.transform(data.test)
    forest = RandomForestClassifier(class_weight="balanced", random_state=0)
    scores = {}
    for name, peer in {"logistic regression": _balanced_logistic(), "forest": forest}.items():
        y = data.y.copy()
        model = SklearnClassifier(peer, missing_label=UNLABELED, random_state=0)
        strategy = UncertaintySampling("margin_sampling", missing_label=UNLABELED, random_state=0)
        for _ in range(rounds):
            asked = strategy.query(X, y, model, batch_size=budget // rounds)
            y[asked] = data.truth[asked]
        scores[name] = data.f1(model.fit(X, y).predict(test))
    return scores

"""For the `auto` suites: the public data sets, split as a run splits them, and the peers."""

import contextlib
import functools
import importlib.util
import io
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading

import ssl_exp
from benchmarks.harness import Row
from ssl_exp.arrays import UNLABELED, Codes, Features
from ssl_exp.config.recipe import Sampling
from ssl_exp.data.bank import load_bank
from ssl_exp.data.digits import load_digits
from ssl_exp.data.file import load_file
from ssl_exp.data.table import Table
from ssl_exp.evaluation.prepare import encode
from ssl_exp.evaluation.splits import partition
from ssl_exp.io.downloads import data_folder
from ssl_exp.memo import Memory
from ssl_exp.methods.auto import AutoClassifier, AutoMethod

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
    "AG News": {"path": "text/agnews.csv", "target": "label"},
}
ENCODER = {"_target_": "ssl_exp.encoding.options.auto"}
BANKING = "text/banking77_train.csv"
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
    kinds: tuple[str, ...]

    def f1(self, predicted: Codes) -> float:
        average = "binary" if self.truth.max() == 1 else "macro"
        return f1_score(self.answers, predicted, average=average)


def split(name: str, labels: int, seed: int, hide: str = "stratified") -> Split:
    table = _table(name)
    rows = partition(table, Sampling(seed, "random", hide, None, None, labels))
    encoded, truth = encode(table, rows.train, rows.test, ENCODER), table.codes[rows.train]
    y = np.full(len(truth), UNLABELED)
    y[rows.observed] = truth[rows.observed]
    return Split(
        encoded.train.X, y, truth, encoded.test.X, table.codes[rows.test], encoded.train.kinds
    )


def published(train: Path, test: Path, split_file: Path) -> Split:
    """Two files with the same classes, and the first split of the training file."""
    table, tested = (load_file(path=str(path), target="label") for path in (train, test))
    encoded = encode(table, np.arange(len(table.codes)), np.arange(0), ENCODER)
    y = np.where(pd.read_csv(split_file).iloc[:, 0] == "labeled", table.codes, UNLABELED)
    X_test = encoded.encoder.transform(tested.features)
    return Split(encoded.train.X, y, table.codes, X_test, tested.codes, encoded.train.kinds)


def runs(n_seeds: int, *settings: str) -> pd.DataFrame:
    """A row for each seed, through the entry point of the command line."""
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        store = f"tracking.uri={Path(folder, 'runs.db')}"
        return ssl_exp.run(
            "experiment=auto",
            f"seed=range({n_seeds})",
            "workers=1",
            "ceiling=false",
            store,
            *settings,
        )


def quality(what: str, against: str, scores: pd.Series, target: float) -> Row:
    error = f" ± {scores.sem():.3f} ({len(scores)} seeds)" if len(scores) > 1 else ""
    return Row(
        what, against, f"{scores.mean():.4f}{error}", f"{target:.3f}", scores.mean() >= target
    )


def fit_auto(data: Split) -> tuple[AutoClassifier, AutoClassifier]:
    """The baseline's classifier and the run's, as the pipeline fits them."""
    with Memory().in_use():
        method = AutoMethod().fit(data.X, data.y, kinds=data.kinds)
        baseline = AutoClassifier().fit(data.X, data.y, kinds=data.kinds)
        if method.fell_back_:
            return baseline, baseline
        told = {"inferred": method.label_distributions_, "out_of_fold": method.out_of_fold_}
        return baseline, AutoClassifier().fit(data.X, data.y, kinds=data.kinds, **told)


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

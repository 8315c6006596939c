"""`experiment=auto`: its F1 beside the peers', where that comes from, its gain, and its cost."""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.semi_supervised import SelfTrainingClassifier

import ssl_exp
from benchmarks import auto_splits as splits
from benchmarks.harness import Row, cpu_seconds, faster
from ssl_exp.evaluation.splits import TEST_SHARE
from ssl_exp.memo import Memory
from ssl_exp.methods.auto import AutoClassifier, AutoMethod
from ssl_exp.report.statistics import HURTS, judge

SEEDS = range(10)
TARGETS = {
    "bank": 0.59,
    "adult": 0.645,
    "online shoppers": 0.63,
    "spambase": 0.91,
    "pendigits": 0.955,
}
#: The numbers of labels at which the gain is measured, and the seeds for each.
SIZES = {20: range(10), 200: range(10), 1000: range(5)}


def _test_f1(name: str, *overrides: str) -> float:
    """The mean over the seeds, through the entry point of the command line."""
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        store = f"tracking.uri={Path(folder, 'runs.db')}"
        sweep = ("experiment=auto", f"seed=range({len(SEEDS)})", "workers=1", store)
        return ssl_exp.run(*sweep, *splits.overrides(name), *overrides)["test_f1"].mean()


def _fit(data: splits.Split) -> tuple[AutoClassifier, AutoClassifier]:
    """The baseline's classifier and the run's, as the pipeline fits them."""
    with Memory().in_use():
        method, baseline = AutoMethod().fit(data.X, data.y), AutoClassifier().fit(data.X, data.y)
        if method.fell_back_:
            return baseline, baseline
        return baseline, AutoClassifier().fit(data.X, data.y, inferred=method.label_distributions_)


def _best_peer(name: str, labels: int) -> tuple[str, float]:
    scores = pd.DataFrame(splits.peer_scores(splits.split(name, labels, s)) for s in SEEDS).mean()
    return f"{scores.idxmax()}, {labels:,} labels: {scores.max():.3f}", scores.max()


def _best_active_peer() -> str:
    found = [splits.activeml_scores(splits.split("bank", 100, s), 150, 5) for s in SEEDS]
    if not found[0]:
        return "scikit-activeml: not measured"
    scores = pd.DataFrame(found).mean()
    return f"scikit-activeml around a balanced {scores.idxmax()}: {scores.max():.3f}"


def _quality(what: str, against: str, ours: float, target: float) -> Row:
    return Row(f"test F1, {what}", against, f"{ours:.4f}", f"{target:.3f}", ours >= target)


def _ablation(name: str, queried: float) -> Row:
    steps = []
    for seed in SEEDS:
        data = splits.split(name, 200, seed)
        baseline, run = _fit(data)
        forest = RandomForestClassifier(random_state=0)
        forest.fit(data.X[data.y >= 0], data.y[data.y >= 0])
        likeliest = baseline.predict_proba(data.test).argmax(axis=1)
        answers = forest.predict(data.test), likeliest, baseline.predict(data.test)
        steps.append([*map(data.f1, (*answers, run.predict(data.test))), queried])
    means = np.mean(steps, axis=0)
    parts = ("learner", "threshold", "unlabeled rows", "querying half the labels")
    measured = ", ".join(f"{p} {d:+.3f}" for p, d in zip(parts, np.diff(means), strict=True))
    return Row(f"ablation, {name}, 200 labels", f"plain forest: {means[0]:.3f}", measured)


def table() -> Iterator[Row]:
    ours = _test_f1("bank", "labels=100", "query=diverse", "budget=150")
    yield _quality("bank, 100 labels and 150 queried", _best_active_peer(), ours, 0.62)
    ours = _test_f1("bank", "fraction=0.85")
    yield _quality("bank, 3,201 labels", _best_peer("bank", 3201)[0], ours, 0.64)
    for name in filter(splits.is_present, TARGETS):
        ours = _test_f1(name, "labels=200")
        yield _quality(f"{name}, 200 labels", _best_peer(name, 200)[0], ours, TARGETS[name])
        queried = _test_f1(name, "labels=100", "query=diverse", "budget=100")
        against, peer = _best_peer(name, 400)
        yield _quality(f"{name}, 100 labels and 100 queried", against, queried, peer)
        yield _ablation(name, queried)


def _gain_and_confidence(name: str, labels: int, seed: int) -> dict:
    data = splits.split(name, labels, seed, hide="random")
    baseline, run = _fit(data)
    predicted = run.predict(data.test)
    confidence = run.predict_proba(data.test)[np.arange(len(predicted)), predicted]
    near = np.abs(confidence - 0.9) <= 0.05
    return {
        "case": f"{name}, {labels}",
        "set": name,
        "labels": labels,
        "f1": data.f1(predicted),
        "gain": 0.0
        if run is baseline
        else data.f1(predicted) - data.f1(baseline.predict(data.test)),
        "given": np.mean(near),
        "right": np.mean(near & (predicted == data.answers)),
    }


def _verdicts(runs: pd.DataFrame) -> pd.Series:
    cases = runs["case"].unique()
    overlap = pd.Series(TEST_SHARE / (1 - TEST_SHARE), cases)
    return judge(runs["gain"], runs["case"], overlap, pd.Series(cases, cases))["verdict"]


def gains() -> Iterator[Row]:
    """With labels hidden at random, so that their class shares are not exact."""
    runs = pd.DataFrame(
        _gain_and_confidence(name, labels, seed)
        for name in filter(splits.is_present, [*splits.NAMED, *splits.FILES])
        for labels, seeds in SIZES.items()
        for seed in seeds
    )
    verdicts = _verdicts(runs)
    for name, own in runs.groupby("set", sort=False):
        means = own.groupby("labels")[["f1", "gain"]].mean()
        measured = "; ".join(f"{n:,}: {m.f1:.3f} ({m.gain:+.3f})" for n, m in means.iterrows())
        hurts = (verdicts[own["case"]] == HURTS).any()
        yield Row(
            f"test F1 (gain) by labels, {name}", "its baseline", measured, "never hurts", not hurts
        )
    mean = runs.groupby("case")["gain"].mean().mean()
    yield Row(
        f"mean gain over {len(verdicts)} sets and sizes",
        "its baseline",
        f"{mean:+.4f}",
        "above 0",
        mean > 0,
    )
    for labels, own in runs.groupby("labels"):
        by_set = own.groupby("set")[["right", "given"]].sum().query("given > 0.05")
        each, overall = by_set["right"] / by_set["given"], own["right"].sum() / own["given"].sum()
        measured = f"{overall:.3f} (by set, {each.min():.2f} to {each.max():.2f})"
        what = f"share right at confidence 0.85 to 0.95, {labels:,} labels"
        yield Row(what, "", measured, "0.87 to 0.93", abs(overall - 0.9) <= 0.03)


def gain_with_half() -> Iterator[Row]:
    gains = pd.DataFrame(
        _gain_and_confidence(name, len(splits.split(name, 20, 0).y) // 2, seed)
        for name in filter(splits.is_present, [*splits.NAMED, *splits.FILES])
        for seed in range(5)
    )
    means, hurts = gains.groupby("set")["gain"].mean(), (_verdicts(gains) == HURTS).any()
    measured = f"mean {means.mean():+.4f}; by set, {means.min():+.4f} to {means.max():+.4f}"
    yield Row("gain with half the rows labeled", "its baseline", measured, "never hurts", not hurts)


def cost() -> Iterator[Row]:
    for name in filter(splits.is_present, ("bank", "adult")):
        data = splits.split(name, 200, 0)
        peer = SelfTrainingClassifier(RandomForestClassifier(random_state=0))
        theirs = cpu_seconds(lambda data=data, peer=peer: peer.fit(data.X, data.y), 1)
        ours = cpu_seconds(lambda data=data: _fit(data))
        what = f"method and classifier fitted, {name}, {len(data.y):,} rows, 200 labels"
        yield faster(what, "self-training around a forest", ours, theirs, 4)


def measure() -> Iterator[Row]:
    yield from cost()
    yield from table()
    yield from gains()
    yield from gain_with_half()

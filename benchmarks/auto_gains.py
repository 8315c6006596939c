"""What the unlabeled rows add to `experiment=auto`, and whether its probabilities are true.

Labels are hidden at random, so that their class shares are not exact.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks import auto_splits as splits
from benchmarks.harness import Row
from ssl_exp.config.recipe import TEST_SHARE
from ssl_exp.learning.decision import decide
from ssl_exp.report.statistics import HURTS, paired_tests

#: The numbers of labels at which the gain is measured, and the seeds for each.
SIZES = {20: range(5), 200: range(5), 1000: range(5)}


def _figures(name: str, labels: int, seed: int) -> dict:
    data = splits.split(name, labels, seed, hide="random")
    baseline, run = splits.fit_auto(data)
    probabilities = run.predict_proba(data.test)
    decided = decide(probabilities, run.thresholds_)
    predicted, confidence = run.classes_[decided], probabilities[np.arange(len(decided)), decided]
    near, held_out = np.abs(confidence - 0.9) <= 0.05, run.out_of_fold_.any(axis=1)
    of_held_out = run.classes_[decide(run.out_of_fold_[held_out], run.thresholds_)]
    alone = predicted if run is baseline else baseline.predict(data.test)
    return {
        "set": name,
        "labels": labels,
        "f1": data.f1(predicted),
        "gain": data.f1(predicted) - data.f1(alone),
        "given": np.mean(near),
        "right": np.mean(near & (predicted == data.answers)),
        "optimism": np.mean(of_held_out == data.y[held_out]) - np.mean(predicted == data.answers),
    }


def _hurts(runs: pd.DataFrame) -> bool:
    design = {"variance": np.nan, "test_share": TEST_SHARE, "labeled_share": 0.0}
    pairs = runs.assign(comparison=runs["labels"], family=runs["labels"], **design)
    return bool((paired_tests(pairs)["verdict"] == HURTS).any())


def measure() -> Iterator[Row]:
    parts = []
    for name in filter(splits.is_present, [*splits.NAMED, *splits.FILES]):
        if name == "AG News":
            continue
        own = pd.DataFrame(_figures(name, n, seed) for n, seeds in SIZES.items() for seed in seeds)
        means = own.groupby("labels")[["f1", "gain"]].mean()
        measured = "; ".join(f"{n:,}: {m.f1:.3f} ({m.gain:+.3f})" for n, m in means.iterrows())
        what = f"test F1 (gain) by labels, {name}"
        yield Row(what, "its baseline", measured, "never hurts", not _hurts(own))
        parts.append(own)
    runs = pd.concat(parts)
    mean = runs.groupby(["set", "labels"])["gain"].mean().mean()
    yield Row("mean gain over sets and sizes", "its baseline", f"{mean:+.4f}", "above 0", mean > 0)
    for labels, own in runs.groupby("labels"):
        by_set = own.groupby("set")[["right", "given"]].sum().query("given > 0.05")
        each, overall = by_set["right"] / by_set["given"], own["right"].sum() / own["given"].sum()
        measured = f"{overall:.3f} (by set, {each.min():.2f} to {each.max():.2f})"
        what = f"share right at confidence 0.85 to 0.95, {labels:,} labels"
        yield Row(what, "", measured, "0.87 to 0.93", abs(overall - 0.9) <= 0.03)
        excess = f"{own['optimism'].mean():+.4f} ± {own['optimism'].sem():.4f}"
        yield Row(f"accuracy of out_of_fold_, {labels:,} labels", "that on test rows", excess)

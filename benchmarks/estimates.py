"""Whether what `task=label` and `Labeler` say holds, for labels as people really have them.

Each case is judged at the start, and after one and three rounds of 50 true answers.
"""

import importlib.util
import os
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from benchmarks.harness import Row
from benchmarks.label_cases import KINDS, TWO_CLASSES, Case, case
from ssl_exp import Labeler

SEEDS = range(300, 300 + int(os.environ.get("SEEDS", 3)))
BATCH, JUDGED_ROUNDS, PRECISION = 50, (0, 1, 3), 0.95
MANY_CLASSES = {
    "6 classes, 150 labels": ("wine quality", "random", 150),
    "10 classes, 60 labels": ("pendigits", "random", 60),
    "20 classes, 60 labels": ("twenty classes", "random", 60),
    "77 classes, 300 labels": ("Banking77", "random", 300),
    "77 classes, 5 of each": ("Banking77", "5 of each class", 0),
}


def labeler_of(made: Case, seed: int, **settings: Any) -> Labeler:
    settings |= {"positive": made.positive, "new_classes": list(made.truth.unique())}
    return Labeler(made.table, "label", seed=seed, **settings)


def answer(labeler: Labeler, made: Case, count: int) -> Labeler:
    return labeler.teach(made.truth[labeler.query(count).index])


def true_f1(made: Case, labels: pd.DataFrame, rows: pd.Series) -> float:
    average = {"pos_label": made.positive} if made.positive else {"average": "macro"}
    return f1_score(made.truth[rows], labels["predicted_label"][rows], **average)


def judged(labeler: Labeler, made: Case) -> dict[str, Any]:
    figures, labels, shares = labeler.estimate(), labeler.labels(), labeler.shares()
    if "expected_f1" not in figures:
        return {"shown": False}
    inferred, right = labels["label_source"] == "inferred", labels["predicted_label"] == made.truth
    low, high = figures["expected_f1_low"], figures["expected_f1_high"]
    true_shares = made.truth.value_counts(normalize=True)[shares.index]
    sure, accepted = inferred & (labels["confidence"] >= 0.9), labels["accepted"]
    return {
        "shown": True,
        "covered": low <= true_f1(made, labels, inferred) <= high,
        "width": high - low,
        "share covered": true_shares.between(shares["low"], shares["high"]).mean(),
        "sure": sure.sum(),
        "sure and right": (sure & right).sum(),
        "accepted": accepted[inferred].mean(),
        "accepted held": (
            right[accepted].groupby(labels["predicted_label"]).mean() >= PRECISION
        ).mean(),
    }


def rounds_of(source: str, kind: str, seed: int, n_labels: int) -> Iterator[dict[str, Any]]:
    made = case(source, kind, seed, n_labels)
    labeler, promise = labeler_of(made, seed, precision=PRECISION), None
    for number in range(max(JUDGED_ROUNDS) + 1):
        if number in JUDGED_ROUNDS:
            found = judged(labeler, made) | {"round": number}
            if promise is not None and number == 3:
                before, outlook = promise
                left = labeler.labels()["label_source"] == "inferred"
                gain = true_f1(made, labeler.labels(), left) - true_f1(made, before, left)
                found["outlook held"] = outlook["low"] <= gain <= outlook["high"]
            if number == 1 and kind == "random" and len(outlook := labeler.outlook()):
                promise = labeler.labels(), outlook
            yield found
        if number < max(JUDGED_ROUNDS):
            answer(labeler, made, BATCH)


def _coverage(what: str, found: pd.DataFrame) -> Row:
    shown = found[found["shown"]]
    mean = shown.drop(columns="shown").astype(float).mean()
    sure, held = shown["sure and right"].sum() / shown["sure"].sum(), mean["accepted held"]
    by_round = "/".join(f"{share:.0%}" for share in found.groupby("round")["shown"].mean())
    measured = (
        f"{len(found)} rounds; shown {by_round}; F1 covered {mean['covered']:.0%}, width "
        f"{mean['width']:.2f}; shares covered {mean['share covered']:.0%}; confidence 0.9 right "
        f"{sure:.0%}; accepted {mean['accepted']:.0%} of rows, precision held {held:.0%}"
    )
    met = min(mean["covered"], mean["share covered"]) >= 0.9 and not (sure < 0.87 or held < 0.9)
    return Row(what, "the truth", measured, "90%, 90%, 87%, 90%", met)


def _plain_width(labeler: Labeler) -> float:
    """Of a Bayesian bootstrap over the same cross-validated predictions, with Jeffreys' prior."""
    current = labeler._session.round()
    rows = current.assessment.validated
    truth, called = current.labels.codes[rows], current.assessment.predictions.predicted[rows]
    counts = (truth & called).sum() + 0.5, (truth != called).sum() + 1
    hits, errors = np.random.default_rng(0).gamma(counts, size=(4000, 2)).T
    return np.ptp(np.quantile(2 * hits / (2 * hits + errors), [0.025, 0.975]))


def _widths(labeler: Labeler) -> tuple[float, float]:
    figures = labeler.estimate()
    ends = ((f"expected_{name}_high", f"expected_{name}_low") for name in ("f1", "share"))
    return tuple(figures.get(high, np.nan) - figures.get(low, np.nan) for high, low in ends)


def _ppi_width(labeler: Labeler, made: Case) -> float:
    """ppi-python's interval of the share, on the same drawn rows and predictions."""
    from ppi_py import ppi_mean_ci

    current = labeler._session.round()
    rows, chances = current.assessment.validated, current.assessment.predictions.probabilities[:, 1]
    truth = current.labels.codes[rows].astype(float)
    low, high = ppi_mean_ci(truth, chances[rows], chances[~current.labels.labeled], alpha=0.05)
    return float(high[0] - low[0]) * (~current.labels.labeled).mean()


def _audit_rows() -> Iterator[Row]:
    """The table's labels are sorted, so that the estimates rest on the draws alone."""
    found = []
    for source in TWO_CLASSES:
        for seed in SEEDS:
            made = case(source, "sorted", seed, 300)
            audit, same, twice = (
                answer(labeler_of(made, seed, query=query, precision=PRECISION), made, count)
                for query, count in (("audit", 150), ("random", 150), ("random", 300))
            )
            has_ppi = (
                importlib.util.find_spec("ppi_py") and same.estimate().get("n_validated") == 150
            )
            peer = _ppi_width(same, made) if has_ppi else np.nan
            covered = judged(audit, made).get("covered", np.nan)
            found.append((*_widths(audit), _widths(twice)[0], _plain_width(twice), peer, covered))
    f1, share, twice, plain, peer, covered = (
        pd.DataFrame(found, dtype=float).dropna(subset=[0, 2]).mean()
    )
    measured = f"width {f1:.3f} against {twice:.3f} (plain: {plain:.3f}); covered {covered:.0%}"
    yield Row("F1 from 150 audited rows", "300 random ones", measured, "no wider", f1 <= twice)
    measured = f"width {share:.3f} against {peer:.3f}"
    yield Row("the share from 150 audited rows", "ppi-python", measured, "no wider", share <= peer)


def _known_sample_row() -> Row:
    found = []
    for source in TWO_CLASSES:
        for seed in SEEDS:
            made = case(source, "random", seed)
            labeler = labeler_of(made, seed, sample="random", precision=PRECISION)
            if (figures := judged(labeler, made))["shown"]:
                found.append((figures["width"], _plain_width(labeler), figures["covered"]))
    ours, plain, covered = np.mean(found, axis=0)
    measured = f"width {ours:.3f} against {plain:.3f}; covered {covered:.0%}"
    return Row("dataset.sample=random", "a plain bootstrap", measured, "no wider", ours <= plain)


def _cleanlab_top(made: Case, known: np.ndarray, codes: np.ndarray) -> list[np.ndarray]:
    from cleanlab.rank import get_label_quality_scores
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict
    from sklearn.preprocessing import scale

    X = scale(pd.get_dummies(made.table.drop(columns="label")).astype(float))[known]
    models = (LogisticRegression(max_iter=500), RandomForestClassifier(random_state=0))
    chances = (cross_val_predict(model, X, codes, method="predict_proba") for model in models)
    return [np.argsort(get_label_quality_scores(codes, found))[:20] for found in chances]


def _flipped_row() -> Row:
    found = []
    for source in TWO_CLASSES:
        for seed in SEEDS:
            made, known = case(source, "random", seed, 400), np.arange(400)
            flipped = np.random.default_rng(seed).choice(known, 16, replace=False)
            codes, classes = pd.factorize(made.truth[known])
            codes[flipped] = 1 - codes[flipped]
            made.table.loc[known, "label"] = classes[codes]
            tops = [labeler_of(made, seed).suspects().index[:20]]
            tops += (
                _cleanlab_top(made, known, codes) if importlib.util.find_spec("cleanlab") else []
            )
            found.append([np.isin(flipped, top).sum() for top in tops])
    ours, *peers = np.mean(found, axis=0)
    measured = f"{ours:.1f} against " + " and ".join(f"{count:.1f}" for count in peers)
    against = "cleanlab on logistic regression, and on a forest"
    return Row(
        "of 16 flipped labels, in the top 20",
        against,
        measured,
        "as many",
        ours >= max(peers, default=0),
    )


def measure() -> Iterator[Row]:
    cases = {kind: [(source, kind, 150) for source in TWO_CLASSES] for kind in KINDS}
    outlooks = []
    for what, sources in (cases | {name: [one] for name, one in MANY_CLASSES.items()}).items():
        runs = [(source, kind, seed, count) for source, kind, count in sources for seed in SEEDS]
        found = pd.DataFrame(figures for run in runs for figures in rounds_of(*run))
        outlooks += list(found.get("outlook held", pd.Series()).dropna())
        yield _coverage(what, found)
    held = np.mean(outlooks)
    yield Row(
        "the outlook's range", "the gain of 100 more", f"held in {held:.0%} of {len(outlooks)}"
    )
    yield _known_sample_row()
    yield from _audit_rows()
    yield _flipped_row()

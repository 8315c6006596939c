"""Short names for configurations, which differ wherever the configurations do."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

import pandas as pd

BASELINE = "none"
LABELS_ALONE = "labels alone"
# Runs may be averaged only if they agree on every axis. Without the method, the axes make a
# setting; without the amount of labels too, a context.
CONTEXT = ["dataset", "classifier", "outlier", "query", "budget", "tune", "experiment"]
CONTEXT += ["encoder", "metric", "other", "code"]
SETTING = [*CONTEXT, "amount"]
AXES = [*SETTING, "ssl_method"]
_OPTIONS = ["classifier", "outlier", "query", "tune", "ssl_method", "encoder", "metric"]
#: Options that go without saying. Runs of the first release had no others, and do not name them.
_IMPLIED = {"encoder": "auto", "metric": "f1"}
_NAMED = {*_OPTIONS, "dataset", "experiment", "budget", "fraction", "labels"}


def name_axes(settings: pd.DataFrame, hashes: pd.DataFrame) -> pd.DataFrame:
    """A name on each axis for each configuration, such as "labelprop (k=3)".

    `settings` has a column per parameter, with "" where it is absent. `hashes` has those of the
    `data`, the `package`, and the `code`, which covers a user's own classes too. A name includes
    the option's settings that vary among the runs on one data set.
    """

    def column(name: str) -> pd.Series:
        return settings[name] if name in settings else pd.Series("", settings.index)

    def named(option: str, base: pd.Series, scope: list[pd.Series]) -> pd.Series:
        own = settings.loc[:, settings.columns.str.startswith(f"{option}.")]
        varying = _varying(own.rename(columns=lambda key: key.partition(".")[2]), [base, *scope])
        return base.where(varying == "", base + " (" + varying + ")")

    files = column("dataset.path").map(lambda path: PurePath(path).name)
    source = (column("dataset") + " " + column("dataset.id")).str.rstrip()
    source = files.where((source == "file") & (files != ""), source)
    # Another version of the package may have other settings, and another hash of the same data.
    version = [hashes["package"]]
    dataset = named("dataset", source, version)
    names = pd.DataFrame({"dataset": _with_hash(dataset, hashes["data"], [dataset, *version])})
    names["experiment"] = column("experiment")
    scope = [names["dataset"], names["experiment"], column("tune")]
    metric = column("metric._target_").map(lambda target: target.rpartition(".")[2])
    for option in _OPTIONS:
        base = metric if option == "metric" else column(option)
        base = base.replace("", _IMPLIED.get(option, "none"))
        names[option] = named(option, base, scope + version * (option in _IMPLIED))
    names["budget"] = pd.to_numeric(column("budget")).fillna(0).map("{:.12g}".format)
    hidden = (100 * pd.to_numeric(column("fraction"))).map("{:.10g}% hidden".format)
    hidden = hidden.where(column("fraction") != "", "given labels")
    names["amount"] = hidden.where(column("labels") == "", column("labels") + " labels")
    other = [key for key in settings if key not in _NAMED and not _belongs_to_option(key)]
    names["other"] = _varying(settings[other], scope)
    names["code"] = hashes["package"].str[:8] if hashes["package"].nunique() > 1 else ""
    alike = [names[axis] for axis in without(AXES, "amount")]
    names["ssl_method"] = _with_hash(names["ssl_method"], hashes["code"], alike)
    return names[AXES].astype(str)


def _with_hash(names: pd.Series, hashes: pd.Series, groups: list[pd.Series]) -> pd.Series:
    changed = (hashes != "") & (hashes.where(hashes != "").groupby(groups).transform("nunique") > 1)
    return names.mask(changed, names + " #" + hashes.str[:8])


def _belongs_to_option(key: str) -> bool:
    return key.partition(".")[0] in (*_OPTIONS, "dataset")


def _varying(settings: pd.DataFrame, groups: list[pd.Series]) -> pd.Series:
    """For each row, "key=value, ..." of its settings that are not the same across its group."""
    text = pd.Series("", settings.index, dtype=str)
    grouped = settings.groupby(groups)
    for key, values in settings.items():
        varies = (grouped[key].transform("nunique") > 1) & (values != "")
        if varies.any():
            text = text.mask(varies, text + f", {key}=" + values)
    return text.str.removeprefix(", ")


def describe(row: Any, axes: Iterable[str] = CONTEXT) -> str:
    """A row's place on some axes, in words, without the steps that it does not use."""
    parts = []
    for axis in axes:
        name = row[axis]
        if axis == "amount" and row["query"] != "none":
            parts.append(f"{name} before queries")
        elif axis in ("dataset", "amount", "other"):
            parts.append(name)
        elif axis in ("ssl_method", "classifier") or name not in (
            "",
            "0",
            _IMPLIED.get(axis, "none"),
        ):
            parts.append(f"{axis}={name}")
    return ", ".join(part for part in parts if part)


def describe_slice(rows: pd.DataFrame, *free: str) -> str:
    """What rows have in common that differ on the `free` axes alone."""
    return describe(rows.iloc[0], without(AXES, *free))


def score_name(target: str, greater_is_better: object = True) -> str:
    """What to call the metric with this `_target_`. Runs of the first release have none."""
    name = (target or "f1").rpartition(".")[2].removesuffix("_score")
    name = {"f1": "F1", "mcc": "MCC", "roc_auc": "ROC AUC"}.get(name, name.replace("_", " "))
    return f"negative {name}" if str(greater_is_better) == "False" else name


def label_counts(amount: str, n_labeled: float, n_queried: float) -> str:
    """Such as "70 labels (50 queried)" or "85% hidden (3,201 labels)"."""
    if pd.isna(n_labeled):
        return amount
    labels, queried = counted(n_labeled, "label"), [f"{n_queried:,.0f} queried"] * (n_queried > 0)
    if amount.endswith("hidden"):
        return f"{amount} ({', '.join([labels, *queried])})"
    return f"{labels} ({queried[0]})" if queried else labels


def without(axes: Iterable[str], *left_out: str) -> list[str]:
    return [axis for axis in axes if axis not in left_out]


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if round(number) == 1 else 's'}"

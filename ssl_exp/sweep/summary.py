"""The closing table: a row for each configuration, with its means over the seeds."""

import pandas as pd

from ssl_exp.console import Console
from ssl_exp.report.names import score_name
from ssl_exp.sweep.params import GROUPS
from ssl_exp.sweep.plan import Run

MOST_ROWS = 60
BEST_ROWS = 15
FIGURES = {"test_score": ".3f", "baseline_score": ".3f", "gain_score": "+.3f"}


def show_summary(runs: list[Run], results: pd.DataFrame, console: Console) -> None:
    """`results` has a row for each of the `runs`."""
    configs = configuration_numbers(runs)
    first = [runs[position] for position in configs.drop_duplicates().index]
    settings = pd.DataFrame([run.params for run in first], dtype=object).map(_setting)
    settings = settings[_telling_settings(settings)]

    seeds = results.reindex(columns=list(FIGURES)).groupby(configs.to_numpy())
    means, counts = seeds.mean(), seeds.size()
    failed = (results["status"] == "FAILED").groupby(configs.to_numpy()).sum()
    figures = pd.DataFrame({name: _texts(means[name], form) for name, form in FIGURES.items()})
    figures["test_score"] += _texts(seeds["test_score"].std(), ".3f", " ± ")
    figures.loc[failed == counts, "test_score"] = "FAILED"
    scores = {
        score_name(run.recipe.metric["_target_"], run.recipe.metric.get("greater_is_better"))
        for run in first
    }
    figures.columns = [f"test {scores.pop() if len(scores) == 1 else 'score'}", "baseline", "gain"]
    if counts.max() > 1:
        console.say("Means over the seeds, with one standard deviation.")
        done = (counts - failed).astype(str)
        figures.insert(0, "seeds", done.where(failed == 0, done + " of " + counts.astype(str)))

    shown = pd.concat([settings, figures], axis=1)
    if len(shown) > MOST_ROWS:
        what = "runs" if counts.max() == 1 else "configurations"
        console.say(
            f"The {BEST_ROWS} best of {len(shown):,} {what}. The best of many is partly luck."
        )
        best = means["test_score"].sort_values(ascending=False, kind="stable").index
        shown = shown.loc[best[:BEST_ROWS]]
    console.table(list(shown), shown.to_numpy().tolist(), numbers=figures.shape[1])


def configuration_numbers(runs: list[Run]) -> pd.Series:
    """A number for each run, which those share that differ in the seed alone."""
    return pd.Series(pd.factorize(pd.Series([repr(r.params | {"seed": 0}) for r in runs]))[0])


def _telling_settings(settings: pd.DataFrame) -> list[str]:
    """The main settings, and any other that tells two configurations apart."""
    amount = next(([name] for name in ("labels", "fraction") if name in settings), [])
    names = ["dataset", "ssl_method", "classifier", *amount]
    names += [name for name in ("outlier", "query", "tune") if (settings[name] != "none").any()]
    if "query" in names:
        names.insert(names.index("query") + 1, "budget")
    distinct = len(settings[names].drop_duplicates())
    # The options' names come before their settings, and say the same in fewer words.
    for name in sorted(settings.columns.drop([*names, "seed"]), key=lambda n: n not in GROUPS):
        if distinct == len(settings):
            break
        if (more := len(settings[[*names, name]].drop_duplicates())) > distinct:
            names, distinct = [*names, name], more
    return names


def _setting(value: object) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:g}"
    return str(value)


def _texts(values: pd.Series, form: str, prefix: str = "") -> pd.Series:
    return values.map(lambda value: "" if pd.isna(value) else prefix + format(value, form))

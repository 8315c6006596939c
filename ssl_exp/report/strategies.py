"""The verdict on query strategies, in words."""

import pandas as pd

from ssl_exp.report.answer import ties
from ssl_exp.report.comparisons import against_one
from ssl_exp.report.headline_setting import nearest_slice
from ssl_exp.report.names import BASELINE, counted, describe_slice
from ssl_exp.report.statistics import FEWEST_SEEDS, HELPS, HURTS, NO_VERDICT
from ssl_exp.report.verdict_tables import interval

_FREE = ("ssl_method", "query", "budget")


def headline(against_random: pd.DataFrame) -> str:
    """Empty if no strategy has a verdict."""
    verdicts = against_random["verdict"][against_random["verdict"] != NO_VERDICT]
    if verdicts.empty:
        return ""
    if wins := int((verdicts == HELPS).sum()):
        how_often = f" in {wins} of {len(verdicts)} comparisons" * (wins < len(verdicts))
        return f"A strategy beats random queries{how_often}"
    if (verdicts == HURTS).all():
        return "Random queries are better than a strategy"
    return "No clear evidence that a strategy beats random queries"


def tally(against_random: pd.DataFrame) -> str:
    tested = against_random[against_random["verdict"] != NO_VERDICT]
    parts = [
        f"{query} is clearly better in {(verdicts == HELPS).sum()} of "
        + counted(len(verdicts), "comparison")
        + (f" and worse in {worse}" if (worse := (verdicts == HURTS).sum()) else "")
        for query, verdicts in tested.groupby("query")["verdict"]
    ]
    return f"Against random queries: {'; '.join(parts)}." if parts else ""


def findings(
    finished: pd.DataFrame,
    summary: pd.DataFrame,
    against_random: pd.DataFrame,
    leader: pd.DataFrame,
) -> tuple[str, list[tuple[str, str]]] | None:
    """A setting near the leading one, and what to make of its strategies at each budget.

    Of several methods, each budget takes the one with the best score.
    """
    asked = summary[summary["option.query"] != "none"]
    rows = nearest_slice(asked, leader, _FREE, varied="query")
    said = []
    for _, budget in rows.sort_values("n_queried").groupby("budget", sort=False):
        budget = budget[budget.groupby("ssl_method")["query"].transform("nunique") > 1]
        if len(budget):
            best = budget.loc[budget["test_score"].idxmax()]
            rivals = budget[budget["ssl_method"] == best["ssl_method"]]
            text = _finding(best, against_random) + ties(
                against_one(finished, rivals, "query"), "query"
            )
            method = f" with {best['ssl_method']}" * (best["ssl_method"] != BASELINE)
            said.append((best["label_counts"] + method, f"{text}."))
    return (f"Strategies on {describe_slice(rows, *_FREE, 'amount')}", said) if said else None


def _finding(best: pd.Series, against_random: pd.DataFrame) -> str:
    score = f"{best['score_name']} {best['test_score']:.3f}"
    if best["runs"] < FEWEST_SEEDS:
        return f"So far, query={best['query']} leads with {score}. That may be chance"
    if best["option.query"] == "random":
        return f"No strategy beats query={best['query']}, which has the best mean ({score})"
    if best.name not in against_random.index:
        return f"query={best['query']} has the best mean ({score}), but query=random was not run"
    test = against_random.loc[best.name]
    lead = f"{test['gain']:+.3f} over random, 95% interval {interval(test.to_dict())}"
    if test["verdict"] == HELPS:
        return f"Use query={best['query']}: it reaches {score} ({lead})"
    return f"No strategy clearly beats random. The best mean is {best['query']}'s {score} ({lead})"

"""The answer in words."""

import pandas as pd

from ssl_exp.report.names import counted, listed
from ssl_exp.report.statistics import (
    FEWEST_SEEDS,
    HELPS,
    HURTS,
    INCONCLUSIVE,
    MARGIN,
    NO_VERDICT,
    WANTED_SEEDS,
)
from ssl_exp.report.verdict_tables import SHIFT, TONES, outcomes, score_name


def headline(shown: pd.DataFrame) -> str:
    words = outcomes(shown)
    judged = words[words != NO_VERDICT]
    helps = (judged == HELPS).sum()
    if words.empty:
        return "No verdict: only the baseline has been run"
    if judged.empty:
        few = shown["seeds"].max() < FEWEST_SEEDS
        return "Too few seeds for a verdict" if few else "No verdict: the seeds gave one result"
    if helps == len(judged):
        return "The unlabeled rows help"
    if helps:
        return f"The unlabeled rows help in {helps} of {len(judged)} comparisons"
    if (judged == SHIFT).any():
        return "The unlabeled rows at best shift the threshold"
    if (judged == INCONCLUSIVE).any():
        return "No clear evidence that the unlabeled rows help"
    return (
        "The unlabeled rows hurt" if (judged == HURTS).all() else "The unlabeled rows do not help"
    )


def findings(context: pd.DataFrame) -> list[tuple[str, str]]:
    """For each amount of labels in a context: the amount, and what to make of its verdicts."""
    said = []
    for amount, setting in context.groupby("amount", sort=False):
        labels = setting["n_labeled"].median()
        if amount.endswith("hidden") and pd.notna(labels):
            amount = f"{amount} ({counted(labels, 'label')})"
        said.append((amount, _finding(setting.sort_values("test_f1", ascending=False))))
    return said


def _finding(setting: pd.DataFrame) -> str:
    score = score_name(setting)
    words = outcomes(setting)
    if words.empty:
        return f"The labels alone give {score} {setting['test_f1'].iloc[0]:.3f}."

    def those(word: str) -> pd.DataFrame:
        return setting.loc[words.index[words == word]]

    def change(rows: pd.DataFrame) -> str:
        return "{} from {baseline_f1:.3f} to {test_f1:.3f}".format(score, **rows.iloc[0])

    def do(rows: pd.DataFrame, verb: str) -> str:
        who = listed(rows["ssl_method"]) if len(rows) <= 3 else f"{len(rows)} methods"
        return f"{who} {verb}{'s' if len(rows) == 1 else ''}"

    helping, shifting, hurting = those(HELPS), those(SHIFT), those(HURTS)
    if (words == NO_VERDICT).all():
        rows = those(NO_VERDICT)
        if not (rows["gain"] > 0).any():
            base = rows["baseline_f1"].iloc[0]
            return f"So far, no method beats the labels alone ({score} {base:.3f})."
        return f"So far, {rows['ssl_method'].iloc[0]} takes {change(rows)}. That may be chance."
    if len(helping):
        best = helping.iloc[0]
        parts = [f"Use {best.ssl_method}: it raises {change(helping)}"]
        if best.best_baseline_f1 > best.test_f1 and best.best_classifier != best.classifier:
            parts = [
                f"{best.ssl_method} raises {change(helping)}, but classifier="
                f"{best.best_classifier} reaches {best.best_baseline_f1:.3f} on the labels alone"
            ]
        if len(helping) > 1:
            parts.append(f"{do(helping.iloc[1:], 'help')} too")
    elif len(shifting):
        parts = [
            f"{shifting['ssl_method'].iloc[0]} raises {change(shifting)} but not average "
            "precision: a shift of the threshold, which needs no unlabeled rows"
        ]
    else:
        lead = "No clear gain over" if (words == INCONCLUSIVE).any() else "No gain over"
        base = setting.loc[words.index[0], "baseline_f1"]
        parts = [f"{lead} the labels alone ({score} {base:.3f})"]
        unclear = those(INCONCLUSIVE)
        for best in unclear[unclear["gain"] >= MARGIN].head(1).itertuples():
            parts.append(
                f"{best.ssl_method} comes closest, with {best.gain:+.3f} and "
                f"{best.won:.0f} of {best.seeds:.0f} seeds won"
            )
    if len(hurting):
        parts.append(do(hurting, "hurt"))
    return "; ".join(parts) + "."


def tally(rows: pd.DataFrame) -> list[tuple[int, str, str]]:
    """The count, the word and the tone of each verdict that was given."""
    counts = outcomes(rows).value_counts()
    return [(counts[word], word, tone) for word, tone in TONES.items() if word in counts]


def elsewhere(summary: pd.DataFrame, shown: pd.DataFrame) -> str:
    """What the comparisons that are not shown up front add to the answer."""
    rest = summary.drop(shown.index)
    if not (counts := tally(rest)):
        return ""
    total = counted(sum(count for count, _, _ in counts), "more comparison")
    return f"{total} in other settings: {', '.join(f'{word} {n:,}' for n, word, _ in counts)}."


def about_queries(against_random: pd.DataFrame) -> str:
    judged = against_random[against_random["verdict"] != NO_VERDICT]
    parts = [
        f"{query} is clearly better in {(verdicts == HELPS).sum()} of "
        + counted(len(verdicts), "comparison")
        + (f" and worse in {worse}" if (worse := (verdicts == HURTS).sum()) else "")
        for query, verdicts in judged.groupby("query")["verdict"]
    ]
    return f"Against random queries: {'; '.join(parts)}." if parts else ""


def seeds_note(rows: pd.DataFrame) -> str:
    """Why the verdicts of these rows want more seeds; empty if they do not."""
    seeds = rows["seeds"].dropna()
    short = seeds[seeds < WANTED_SEEDS]
    if short.empty:
        return ""
    has = counted(short.max(), "seed")
    if short.min() < short.max():
        has = f"{short.min():.0f} to {has}"
    who = "Each comparison has" if len(short) == len(seeds) else "Some comparisons have only"
    return (
        f"{who} {has}. A verdict needs at least {FEWEST_SEEDS} and wants {WANTED_SEEDS}. "
        "This adds them, and skips the runs that are finished:"
    )


def cautions(summary: pd.DataFrame) -> list[str]:
    """What a reader must know before trusting the figures."""
    notes = []
    if len(fixed := summary.loc[summary["fixed_test"], "dataset"].unique()):
        notes.append(
            f"With dataset.split=ordered, every seed of {listed(fixed)} has the same test rows. "
            "Those intervals cover the hiding of labels only, not the choice of test rows."
        )
    if (versions := summary["code"].nunique()) > 1:
        newest = summary.loc[summary["latest"].idxmax(), "code"]
        notes.append(
            f"The runs come from {versions} versions of the code, which are never averaged "
            f"together. The newest is code={newest}."
        )
    for axis, what in [("dataset", "A data set"), ("ssl_method", "Your own code")]:
        if summary[axis].str.contains(r" #\w{1,8}$").any():
            notes.append(
                f"{what} changed between runs. Its versions are never averaged together, and "
                "the hash after # tells them apart."
            )
    return notes

"""The answer in words."""

import pandas as pd

from ssl_exp.errors import listed
from ssl_exp.report.comparisons import against_one
from ssl_exp.report.names import BASELINE, LABELS_ALONE, counted
from ssl_exp.report.statistics import (
    ALPHA,
    FEWEST_SEEDS,
    HELPS,
    HURTS,
    INCONCLUSIVE,
    MARGIN,
    NO_VERDICT,
    WANTED_SEEDS,
)
from ssl_exp.report.verdict_tables import SHIFT, TONES, outcomes
from ssl_exp.report.verdicts import MODEL_EFFECT, UNCHECKED

#: If no method helps, the headline is that of the first of these verdicts that was given.
_HEADLINES = {
    UNCHECKED: "There is a gain, but its controls have not been run",
    SHIFT: "The unlabeled rows at best shift the threshold",
    MODEL_EFFECT: "The gain comes from the method's model, not from the unlabeled rows",
    INCONCLUSIVE: "No clear evidence that the unlabeled rows help",
}


def headline(shown: pd.DataFrame) -> str:
    """Empty if only the baseline has been run."""
    words = outcomes(shown)
    given = words[words != NO_VERDICT]
    if words.empty:
        return ""
    if given.empty:
        few = shown["runs"].max() < FEWEST_SEEDS
        return "Too few seeds for a verdict" if few else "No verdict: the gains cannot be tested"
    if helps := int((given == HELPS).sum()):
        how_often = f" in {helps} of {len(given)} comparisons" * (helps < len(given))
        return f"The unlabeled rows help{how_often}"
    rest = "The unlabeled rows " + ("hurt" if (given == HURTS).all() else "do not help")
    return next((text for word, text in _HEADLINES.items() if (given == word).any()), rest)


def findings(finished: pd.DataFrame, context: pd.DataFrame) -> list[tuple[str, str]]:
    """For each amount of labels in a context: the amount, and what to make of its verdicts."""
    against_best = against_one(finished, context, "ssl_method")
    said = []
    for amount, setting in context.groupby("amount", sort=False):
        setting = setting.sort_values("test_score", ascending=False, kind="stable")
        best, rivals = setting.iloc[0], against_best[against_best["amount"] == amount]
        parts = _finding(setting)
        if parts[0].startswith("Use "):
            parts[0] += ties(rivals, "ssl_method")
        text = "; ".join(parts) + "."
        if not text.startswith("Use ") and rivals["p"].notna().any():
            text += f" Best mean: {_name(best['ssl_method'])}, {best['test_score']:.3f}"
            text += f"{ties(rivals, 'ssl_method')}."
        said.append((best["label_counts"], text))
    return said


def ties(against_best: pd.DataFrame, axis: str) -> str:
    """A clause that names the rivals which the test cannot tell from the best."""
    tied = against_best[against_best["p_holm"] >= ALPHA].sort_values("gain", ascending=False)
    return f"; {listed(map(_name, tied[axis]), 6)} cannot be told from it" if len(tied) else ""


def _name(option: str) -> str:
    return f"the {LABELS_ALONE}" if option == BASELINE else option


def _finding(setting: pd.DataFrame) -> list[str]:
    """The clauses of a sentence. The best mean is the first row of `setting`."""
    words, score = outcomes(setting), setting["score_name"].iloc[0]
    if words.empty:
        return [f"The labels alone give {score} {setting['test_score'].iloc[0]:.3f}"]
    rows = {word: setting.loc[words.index[words == word]] for word in TONES}
    first = setting.loc[words.index[0]]
    alone = f" ({score} {first['alone']:.3f})" if pd.notna(first["alone"]) else ""

    def do(rows: pd.DataFrame, verb: str) -> str:
        who = listed(rows["ssl_method"]) if len(rows) <= 3 else f"{len(rows)} methods"
        return f"{who} {verb}{'s' if len(rows) == 1 else ''}"

    if (words == NO_VERDICT).all():
        if not first["gain"] > 0:
            return [f"So far, the best method does not beat the labels alone{alone}"]
        return [f"So far, {first['ssl_method']} takes {_change(first)}. That may be chance"]
    gaining = [word for word in (HELPS, UNCHECKED, SHIFT, MODEL_EFFECT) if len(rows[word])]
    if gaining:
        best = rows[gaining[0]].iloc[0]
        parts = [_about_gain(best, gaining[0], has_best_mean=bool(best.name == setting.index[0]))]
        parts += [f"{do(rows[HELPS].iloc[1:], 'help')} too"] if len(rows[HELPS]) > 1 else []
    else:
        unclear = rows[INCONCLUSIVE]
        parts = [f"No {'clear ' * bool(len(unclear))}gain over the labels alone{alone}"]
        for best in unclear[unclear["gain"] >= MARGIN].head(1).itertuples():
            if best.p_holm < ALPHA:
                parts = [
                    f"{best.ssl_method} gains {best.gain:+.3f}, but its {best.own_gain:+.3f} over "
                    "the same method without unlabeled rows may be chance"
                ]
            else:
                parts.append(
                    f"{best.ssl_method} comes closest, with {best.gain:+.3f} and "
                    f"{best.won:.0f} of {best.seeds:.0f} seeds won"
                )
    return [*parts, do(rows[HURTS], "hurt")] if len(rows[HURTS]) else parts


def _change(row: pd.Series) -> str:
    return "{score_name} from {baseline_score:.3f} to {test_score:.3f}".format(**row)


def _about_gain(row: pd.Series, word: str, has_best_mean: bool) -> str:
    raises = f"{row['ssl_method']} raises {_change(row)}"
    simpler = f"classifier={row['simpler']} reaches {row['simpler_score']:.3f} on the labels alone"
    if word == SHIFT:
        return (
            f"{raises} but not average precision: a shift of the threshold, which needs no "
            "unlabeled rows"
        )
    if word == UNCHECKED:
        return f"{raises}, but whether the unlabeled rows did that has not been checked"
    if word == MODEL_EFFECT:
        return (
            f"{raises}, but it reaches {row['labeled_only_score']:.3f} when it is fitted on the "
            "labeled rows alone"
        )
    if pd.isna(row["simpler_score"]):
        return raises + ", but classifier=auto has not been tried" * has_best_mean
    if not row["beats_simpler"]:
        is_better = row["simpler_score"] >= row["test_score"]
        return f"{raises}, but {simpler}" + (": prefer that" if is_better else ", not clearly less")
    return f"Use {row['ssl_method']}: it raises {_change(row)}" if has_best_mean else raises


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


def lacking_runs(rows: pd.DataFrame) -> pd.Series:
    """Which rows are part of a comparison that wants more seeds, or its controls."""
    compared = rows["verdict"].notna() | (rows["option.query"] != "none")
    return (compared & (rows["runs"] < WANTED_SEEDS)) | (rows["lacks"] != "")


def seeds_note(summary: pd.DataFrame) -> str:
    """Why more runs are wanted; empty if none are."""
    lacking = summary[lacking_runs(summary)]
    short = lacking.loc[lacking["runs"] < WANTED_SEEDS, "runs"]
    notes = []
    if len(short):
        has = counted(short.max(), "seed")
        has = f"{short.min():.0f} to {has}" if short.min() < short.max() else has
        everywhere = summary["runs"].max() < WANTED_SEEDS
        notes.append(
            f"{'Each comparison has' if everywhere else 'Some comparisons have only'} {has}. "
            f"A verdict needs at least {FEWEST_SEEDS} and wants {WANTED_SEEDS}."
        )
    if (lacking["lacks"] != "").any():
        notes.append(
            f"A gain needs controls, which follow a sweep of {FEWEST_SEEDS} seeds or more."
        )
    return " ".join([*notes, "This adds them, and skips the runs that are finished:"] * bool(notes))


def cautions(summary: pd.DataFrame) -> list[str]:
    """What a reader must know before trusting the figures."""
    notes = []
    unknown = summary["fixed_test"] & summary["gain_variance"].isna() & summary["p"].notna()
    if len(fixed := summary.loc[unknown, "dataset"].unique()):
        notes.append(
            f"Every seed of {listed(fixed)} has the same test rows, and its runs stored no "
            "variance over them. Those intervals cover the hiding of labels only."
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

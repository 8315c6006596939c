"""A round in words and figures, for the terminal, the page and the store."""

from ssl_exp.evaluation.estimate import LEVEL, Estimate, Interval
from ssl_exp.labeling.outcome import ABSTAINED, INFERRED, Outcome

NO_ESTIMATE = (
    "There are too few labels to estimate the F1: two classes need two each, not counting rows "
    "that were picked for their uncertainty."
)


def span(interval: Interval, signed: bool = False) -> str:
    form = "+z.2f" if signed else ".2f"
    return f"{interval.low:{form}} to {interval.high:{form}}"


def f1_name(classes: tuple[str, ...]) -> str:
    return f"F1 of {classes[1]!r}" if len(classes) == 2 else "macro F1"


def verdict(estimate: Estimate) -> str:
    if estimate.gain.low > 0:
        return "The unlabeled rows help."
    if estimate.gain.high < 0:
        return "The unlabeled rows hurt: ssl_method=none does better."
    return "These labels show no clear gain or loss from the unlabeled rows."


def expectation(outcome: Outcome) -> str:
    if (estimate := outcome.estimate) is None:
        return NO_ESTIMATE
    return (
        f"Expected {f1_name(outcome.predictor.classes)}: {estimate.f1.value:.2f} "
        f"({LEVEL:.0%} interval {span(estimate.f1)}); from the labeled rows alone, "
        f"{estimate.baseline_f1.value:.2f} ({span(estimate.baseline_f1)}). {verdict(estimate)}"
    )


def figures(outcome: Outcome) -> dict[str, float]:
    found: dict[str, float] = {
        "n_labeled": int(outcome.labels.labeled.sum()),
        "n_queried": int(outcome.labels.queried.sum()),
        "n_inferred": outcome.count(INFERRED),
        "n_abstained": outcome.count(ABSTAINED),
    }
    if (estimate := outcome.estimate) is not None:
        found["n_validated"] = len(estimate.truth)
        intervals = {
            "f1": estimate.f1,
            "baseline_f1": estimate.baseline_f1,
            "gain_f1": estimate.gain,
        }
        for name, (value, low, high) in intervals.items():
            name = f"expected_{name}"
            found |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return found

"""A round in words and figures, for the terminal, the pages, `Labeler` and the store."""

from typing import Any

import numpy as np

from ssl_exp.data.results import ACCEPTED, LABEL, SOURCE
from ssl_exp.errors import listed
from ssl_exp.evaluation.estimates.estimate import MORE_LABELS, Estimate
from ssl_exp.evaluation.estimates.simulation import LEVEL, Interval
from ssl_exp.labeling.results import ABSTAINED, INFERRED
from ssl_exp.labeling.round import Round
from ssl_exp.learning.validation import validates_itself

MOST_LISTED = 5
#: A gain below this is not worth another hundred labels.
LEAST_WORTHWHILE = 0.01


def span(interval: Interval, form: str = ".2f") -> str:
    return f"{interval.low:{form}} to {interval.high:{form}}"


def score_name(current: Round) -> str:
    name = current.metric.name
    if name == "f1":
        return f"F1 of {current.classes[1]!r}" if len(current.classes) == 2 else "macro F1"
    return {"mcc": "MCC", "roc_auc": "ROC AUC"}.get(name, name.replace("_", " "))


def expectation(current: Round) -> str:
    """The expected score with its interval, or why there is none."""
    estimate, name = current.estimate, score_name(current)
    if estimate is None:
        return why_no_estimate(current)
    if not (estimate.score and estimate.baseline and estimate.gain):
        lone = " and ".join(repr(current.classes[code]) for code in estimate.lone_classes)
        return (
            f"No {name} is shown: it hinges on {lone or 'a rare class'}, and one label cannot test "
            "a class. It takes one more answer of that class or, if it is a mistake, a correction."
        )
    text = (
        f"Expected {name}: {estimate.score.value:.2f} ({LEVEL:.0%} interval {span(estimate.score)})"
    )
    if current.assessment and current.assessment.is_for_new_rows:
        text += " on new rows"
    if estimate.gain == (0, 0, 0):
        return f"{text}, from the labeled rows alone."
    return (
        f"{text}; from the labeled rows alone, {estimate.baseline.value:.2f} "
        f"({span(estimate.baseline)}). {_verdict(current, estimate.gain)}"
    )


def _verdict(current: Round, gain: Interval) -> str:
    # Another method may only lend the classifier a better model of the labels.
    own = validates_itself(current.loop.fit().learner)
    if gain.low > 0:
        return "The unlabeled rows help." if own else "The method beats its classifier alone."
    if gain.high < 0:
        return "The method hurts: ssl_method=none does better."
    return "These labels show no clear gain or loss from the unlabeled rows."


def why_no_estimate(current: Round) -> str:
    if (assessment := current.assessment) is None:
        known = (
            f"only {current.classes[0]!r} has labels" if current.classes else "there is no label"
        )
        return f"Nothing is inferred yet, since {known}. Answer rows until two classes have some."
    lead = "No score, class share or confidence is shown:"
    if not assessment.missing:
        return f"{lead} it takes two labels each of two classes. Answer rows until there are."
    cause = difference(current) or "too few labels can test the model."
    share = current.workbench.recipe.random_share
    usual = (
        f"about {round(assessment.missing / share):,} more answers, or " if 0 < share < 1 else ""
    )
    return (
        f"{lead} {cause} It takes {assessment.missing} more rows that were drawn at random: "
        f"{usual}{assessment.missing} answers with query=audit."
    )


def difference(current: Round) -> str:
    """How the table's labeled rows differ from the others; empty if they do not."""
    if not (doubt := current.assessment and current.assessment.doubt):
        return ""
    how = {
        "unlike": "differ from the others" + f", most in {doubt.column!r}" * bool(doubt.column),
        "easy": "are easier than the others",
        "contradicted": "disagree with the rows that were drawn at random",
    }
    return f"the table's labeled rows {how[doubt.kind]}, so they cannot test the model."


def basis(current: Round) -> str:
    """What the estimates rest on."""
    if not (current.assessment and current.estimate):
        return ""
    validated = current.assessment.validated
    drawn = int(current.labels.drawn[validated].sum())
    text = f"The estimates rest on {len(validated):,} labels, {drawn:,} of them drawn at random"
    text += f"; {cause}" if (cause := difference(current)) else "."
    if unanswered := current.taught.n_unanswered:
        text += f" The intervals allow for {unanswered:,} drawn rows that got no answer."
    if audited := int((current.labels.labeled & ~current.loop.training.labeled).sum()):
        text += f" The model learns from the {audited:,} audited rows once the query is no audit."
    if current.assessment.thresholds is not None:
        text += " The labels' class shares are not the table's, so the thresholds were corrected."
    return text


def shares(current: Round) -> str:
    if current.estimate is None:
        return ""
    pairs = list(zip(current.classes, current.estimate.shares, strict=True))
    pairs = pairs[1:] if len(pairs) == 2 else sorted(pairs, key=lambda pair: -pair[1].value)
    parts = [f"{name!r} {share.value:.1%} ({span(share, '.1%')})" for name, share in pairs]
    return f"Share of all rows: {listed(parts, MOST_LISTED + 1)}."


def acceptance(current: Round) -> str:
    if current.precision is None or current.estimate is None or current.labels.labeled.all():
        return ""
    results = current.results
    counts = results[LABEL][results[ACCEPTED]].value_counts()
    parts = [f"{count:,} {name!r}" for name, count in counts.items()]
    found = (
        listed(parts, MOST_LISTED + 1)
        or "none. More answers, best with query=audit, may show some to be so"
    )
    return f"Accepted as at least {100 * current.precision:g}% right: {found}."


def outlook(current: Round) -> str:
    if (gain := current.outlook) is None:
        return ""
    advice = " More labels hardly pay." * (whether_labels_pay(current) == "no")
    return (
        f"Another {MORE_LABELS} labels would likely add {gain.value:.2f} "
        f"({span(gain, '+z.2f')}).{advice}"
    )


def whether_labels_pay(current: Round) -> str | None:
    gain, score = current.outlook, current.estimate and current.estimate.score
    if not (gain and score):
        return None
    # A model that gets hardly anything right gained nothing from half of its labels either.
    if gain.high < 2 * LEAST_WORTHWHILE and score.low > 0.1:
        return "no"
    return "yes" if gain.value >= LEAST_WORTHWHILE else "unclear"


def history(rounds: list[dict[str, Any]]) -> str:
    scored = [entry for entry in rounds if "score" in entry]
    parts = [f"{entry['score']:.2f} with {entry['n_labeled']:,} labels" for entry in scored]
    return f"Rounds so far: {', '.join(parts[-MOST_LISTED:])}." * (len(parts) > 1)


def confusions(estimate: Estimate) -> list[tuple[int, int, float]]:
    """The true class, the predicted one and the expected rows, most first."""
    errors = estimate.confusion * (1 - np.eye(len(estimate.confusion)))
    cells = np.argsort(-errors, axis=None, kind="stable")[: 2 * MOST_LISTED]
    pairs = [divmod(int(cell), len(errors)) for cell in cells]
    return [(*pair, float(errors[pair])) for pair in pairs if errors[pair] >= 0.5]


def reasons(current: Round) -> str:
    names = [repr(name) for name, share in current.importance.items() if share >= 0.05]
    text = f"Columns that matter most: {', '.join(names[:MOST_LISTED])}." * bool(names)
    if current.estimate and len(current.classes) > 2 and (found := confusions(current.estimate)):
        pairs = [f"{current.classes[a]!r} taken for {current.classes[b]!r}" for a, b, _ in found]
        text += f" Likeliest confusions: {', '.join(pairs[:3])}."
    return text.strip()


def sentences(current: Round, rounds: list[dict[str, Any]]) -> list[str]:
    parts = (expectation, basis, shares, acceptance, lambda _: history(rounds), outlook, reasons)
    return [text for part in parts if (text := part(current))]


def figures(current: Round) -> dict[str, float]:
    """A figure without ground is left out."""
    labels, sources = current.labels, current.results[SOURCE]
    found: dict[str, float] = {
        "n_labeled": int(labels.labeled.sum()),
        "n_queried": int(labels.picked.sum()),
        "n_inferred": int((sources == INFERRED).sum()),
        "n_abstained": int((sources == ABSTAINED).sum()),
    }
    if ACCEPTED in current.results:
        found["n_accepted"] = int(current.results[ACCEPTED].sum())
    if current.assessment is None:
        return found
    if (estimate := current.estimate) is None:
        return found | {"n_drawn_needed": current.assessment.missing}
    found["n_validated"] = len(current.assessment.validated)
    intervals = {"share": estimate.shares[1] if len(current.classes) == 2 else None}
    for name in ("score", current.metric.name):
        intervals[name] = estimate.score
        intervals |= {f"baseline_{name}": estimate.baseline, f"gain_{name}": estimate.gain}
    for name, interval in intervals.items():
        for end, value in zip(("", "_low", "_high"), interval or (), strict=False):
            found[f"expected_{name}{end}"] = value
    return found

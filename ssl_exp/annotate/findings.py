"""What the page needs of a round. These functions run in the trainer's process."""

from typing import Any, NamedTuple

import numpy as np

from ssl_exp.annotate.dealer import Offer
from ssl_exp.annotate.desk import Suspect
from ssl_exp.labeling import summary
from ssl_exp.labeling.progress import Progress
from ssl_exp.labeling.round import Round
from ssl_exp.labeling.session import Session

#: The curve keeps a point for about so many labels, or for this share of them if that is more.
CURVE_STEP, CURVE_SHARE = 10, 0.08
#: With fewer labels, the columns that seem to matter are a matter of luck.
FEWEST_TO_RANK = 20


class Findings(NamedTuple):
    """`panel` is what the page shows beside the row; `notices` are for the terminal."""

    panel: dict[str, Any]
    suspects: dict[int, Suspect]
    important_columns: list[str]
    progress: Progress
    notices: list[str]


def next_batch(session: Session, count: int, without: list[int]) -> list[Offer]:
    current = session.round()
    questions = current.ask(count, without) if session.recipe.query else []
    picked = np.array([question.row for question in questions if not question.chance], np.intp)
    likeliest = {}
    if len(picked) and current.labels.can_be_learned:
        for row, found in zip(picked.tolist(), current.suggestions(picked)[0], strict=True):
            pairs = zip(current.classes, found.astype(float).round(4).tolist(), strict=True)
            likeliest[row] = tuple(sorted(pairs, key=lambda pair: -pair[1]))
    return [Offer(question, likeliest.get(question.row, ())) for question in questions]


def assess(session: Session) -> Findings:
    current = session.round()
    # Settling fixes the positive class, which the first few answers should not decide.
    if current.estimate:
        current = session.settled_round()
        thin_out(session.progress.rounds)
    suspects = {int(row): Suspect(*line) for row, *line in current.suspects.itertuples()}
    return Findings(
        _panel(current, session.progress.rounds),
        {row: suspect for row, suspect in suspects.items() if suspect.probability < 0.5},
        list(current.importance.index) if current.labels.labeled.sum() >= FEWEST_TO_RANK else [],
        session.progress,
        [*session.notes, *current.tuner.notices, *session.workbench.notices],
    )


def thin_out(rounds: list[dict[str, Any]]) -> None:
    """Drop the round before the latest, if it is too near the one before it."""
    counts = [entry["n_labeled"] for entry in rounds[-3:]]
    if len(counts) == 3 and counts[1] - counts[0] < max(CURVE_STEP, CURVE_SHARE * counts[0]):
        del rounds[-2]


def _panel(current: Round, rounds: list[dict[str, Any]]) -> dict[str, Any]:
    estimate = current.estimate
    shares = zip(current.classes, estimate.shares, strict=True) if estimate else ()
    details = (summary.basis, summary.acceptance, summary.reasons)
    return {
        "n_labeled": int(current.labels.labeled.sum()),
        "score_name": summary.score_name(current),
        "score": estimate.score._asdict() if estimate and estimate.score else None,
        "expectation": summary.expectation(current),
        "curve": [entry for entry in rounds if entry.get("metric") == current.metric.name],
        "shares": [{"name": name, **share._asdict()} for name, share in shares],
        "pays": summary.whether_labels_pay(current),
        "outlook": summary.outlook(current),
        "details": [text for part in details if (text := part(current))],
    }

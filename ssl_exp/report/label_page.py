"""report.html: what a round's labels are worth, and what to do next."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ssl_exp.data.results import ACCEPTED, CONFIDENCE, LABEL, SOURCE
from ssl_exp.labeling import summary
from ssl_exp.labeling.explain import nearest_labeled
from ssl_exp.labeling.results import INFERRED
from ssl_exp.labeling.round import Round
from ssl_exp.labeling.session import Session
from ssl_exp.labeling.table_rows import Question
from ssl_exp.report.page import TEMPLATES, render

SHOWN_COLUMNS, SHOWN_EXAMPLES, SHOWN_SUSPECTS = 4, 3, 8


def label_page(
    session: Session,
    current: Round,
    batch: Sequence[Question],
    choices: Mapping[str, Any],
    notes: Sequence[str] = (),
    model: str | None = None,
) -> str:
    """`choices` are the options by group, and `model` is a run's id."""
    results = current.results
    columns = [c for c in current.importance.index if c in session.rows.values][:SHOWN_COLUMNS]
    return render(
        TEMPLATES / "label.html",
        round=current,
        estimate=current.estimate,
        summary=summary,
        name=session.name,
        target=session.file.target,
        choices=choices,
        notes=[*session.notes, *notes],
        model=model,
        batch=batch,
        counts=results[SOURCE].value_counts().to_dict(),
        by_class=results.value_counts([SOURCE, LABEL]).to_dict(),
        accepted=results[LABEL][results[ACCEPTED]].value_counts() if ACCEPTED in results else None,
        rounds=[entry for entry in session.progress.rounds if "score" in entry],
        bins=_confidence_bins(current),
        suspects=current.suspects[:SHOWN_SUSPECTS],
        examples=_examples(current),
        cells=session.rows.values[columns],
    )


def _examples(current: Round) -> list[tuple[int, list[int]]]:
    """The surest inferred row of each of the most common classes, and its nearest labeled rows."""
    inferred = current.results[current.results[SOURCE] == INFERRED]
    surest = inferred.sort_values(CONFIDENCE, ascending=False, kind="stable").drop_duplicates(LABEL)
    common = inferred[LABEL].value_counts().index[:SHOWN_EXAMPLES]
    rows = surest.index[surest[LABEL].isin(common)].to_numpy()
    found = nearest_labeled(current.loop.train, current.labels.labeled, rows)
    return list(zip(rows.tolist(), found.tolist(), strict=True))


def _confidence_bins(current: Round) -> list[dict[str, float]]:
    """How many inferred rows have each tenth of confidence, and their mean confidence."""
    confidence = current.results[CONFIDENCE][current.results[SOURCE] == INFERRED].dropna()
    tenths = np.clip(10 * confidence, 4, 9).astype(int)
    return [
        {
            "low": tenth / 10,
            "rows": len(part),
            "share": len(part) / len(confidence),
            "right": part.mean(),
        }
        for tenth, part in reversed(list(confidence.groupby(tenths)))
    ]

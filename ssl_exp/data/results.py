"""The columns that labeling adds to a table. As features, they would give the labels away."""

from collections.abc import Iterable

LABEL, CONFIDENCE, SOURCE = "predicted_label", "confidence", "label_source"
ACCEPTED, NEAREST, PROBABILITY = "accepted", "nearest_labeled_rows", "probability_"


def result_columns(names: Iterable[str]) -> list[str]:
    """Those of `names` that labeling added; none unless they are the names of a labeled.csv."""
    names = list(names)
    if not {LABEL, CONFIDENCE, SOURCE}.issubset(names):
        return []
    later = names[names.index(SOURCE) :]
    further = [n for n in later if n in (ACCEPTED, NEAREST) or n.startswith(PROBABILITY)]
    return [LABEL, CONFIDENCE, SOURCE, *further]

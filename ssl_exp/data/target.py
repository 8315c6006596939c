"""The target column: its classes, and which rows have one."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ssl_exp.arrays import UNLABELED, Codes
from ssl_exp.cells.values import MISSING, class_key, to_numbers
from ssl_exp.errors import InputError, did_you_mean

MAX_CLASSES = 200
#: Values that are unlikely to be a class, even beside just one other.
NO_LABEL = {"?", "??", "???", "unlabeled", "unlabelled", "no label", "not labeled", "not labelled"}
#: Values that some people use for a class, and others for "no label".
MARKERS = (MISSING - {"", "nat"}) | NO_LABEL | {"-1", "-", "--", "inf", "-inf", "tbd"}
MARKERS |= {"todo", "-99", "-999", "-9999"}
MARKERS |= {"unknown", "missing", "#value!", "#ref!", "#div/0!", "#name?"}


def read_target(
    column: pd.Series,
    positive: object = None,
    unlabeled: Sequence[object] | None = None,
    classes_may_be_missing: bool = False,
) -> tuple[Codes, tuple[str, ...]]:
    """Each row's class index, and the classes in their most common spelling."""
    blank = {"", *(class_key(str(marker)) for marker in unlabeled or ())}
    name = str(column.name)
    counts: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for typed, count in column.str.strip().value_counts().items():
        if (key := class_key(typed)) not in blank:
            counts[key] += count
            _check_same_class(name, spelling.setdefault(key, typed), typed)
    if classes_may_be_missing and len(counts) < 2:
        positive = None
    else:
        _check_classes(name, counts, spelling, len(column))
    if unlabeled is None:
        _check_markers(name, spelling)
    keys = list(_numbers(sorted(counts)).sort_values(kind="stable").index)
    if positive is not None and class_key(str(positive)) not in keys:
        raise InputError(
            f"dataset.positive is {positive!r}, but the classes are {_listed(spelling)}."
            + did_you_mean(str(positive), spelling.values())
        )
    if len(keys) == 2:
        rarer = min(reversed(keys), key=counts.__getitem__)
        last = rarer if positive is None else class_key(str(positive))
        keys.sort(key=lambda key: key == last)
    elif positive is not None:
        raise InputError(
            f"dataset.positive needs two classes, but {name!r} has {_listed(spelling)}. "
            "Correct any that is mistyped, or leave dataset.positive out."
        )
    classes = tuple(spelling[key] for key in keys)
    return class_codes(column, classes), classes


def class_codes(column: pd.Series, classes: Sequence[str]) -> Codes:
    """Each cell's index into `classes`, however it is spelled; UNLABELED if it is none of them."""
    index = {class_key(name): code for code, name in enumerate(classes)}
    positions, distinct = pd.factorize(column)
    codes = [index.get(class_key(typed), UNLABELED) for typed in distinct]
    return np.array(codes, dtype=np.intp)[positions]


def describe_target(name: str, codes: Codes, classes: Sequence[str]) -> str:
    counts = np.bincount(codes[codes != UNLABELED], minlength=len(classes))
    parts = [f"{count:,} {label!r}" for label, count in zip(classes, counts, strict=True)]
    if len(classes) == 2:
        parts[1] += " (positive)"
    listed = ", ".join(parts[:10]) or "no labels"
    if len(parts) > 10:
        listed = f"{counts.sum():,} labels of {len(parts)} classes ({', '.join(parts[:4])}, ...)"
    return f"Target {name!r}: {listed}; {len(codes) - counts.sum():,} unlabeled."


def _listed(spelling: dict[str, str]) -> str:
    names = [repr(name[:40]) for name in spelling.values()]
    return ", ".join(names[:8]) + ", ..." * (len(names) > 8)


def _numbers(keys: list[str]) -> pd.Series:
    return to_numbers(pd.Series(keys, index=keys, dtype="str"))


def _check_same_class(name: str, first: str, second: str) -> None:
    """As numbers 1.1 and 1.10 are equal, but as section numbers or versions they are not."""
    parts = [re.fullmatch(r"[0-9]+\.([0-9]*[1-9]0*)", typed) for typed in (first, second)]
    if parts[0] and parts[1] and parts[0][1] != parts[1][1]:
        raise InputError(
            f"{first!r} and {second!r} in the target {name!r} are ambiguous. Spell them alike if "
            "they are one class, or put a letter before one of them if they are two."
        )


def _check_classes(name: str, counts: Counter[str], spelling: dict[str, str], n_rows: int) -> None:
    if not counts:
        raise InputError(f"The target {name!r} has no labels. Label a few rows of each class.")
    if len(counts) == 1:
        raise InputError(
            f"The target {name!r} has only one class, {_listed(spelling)}. "
            "Label a few rows of another class too: a blank means unlabeled, not 'no'."
        )
    n_values, mostly_distinct = len(counts), len(counts) > counts.total() / 2
    too_many = n_values > MAX_CLASSES or n_values > max(30, n_rows / 2)
    numbers = _numbers([key for key in counts if key not in MARKERS])
    if n_values > 2 and numbers.notna().mean() > 0.9:
        # Classes that are numbered run 1, 2, 3, with few gaps.
        scattered = (numbers.dropna() % 1 != 0).any() or np.ptp(numbers.dropna()) > 2 * n_values
        is_scale = n_values > 50 and numbers.min() > 1
        if is_scale or (scattered and (mostly_distinct or n_values > 20)):
            raise InputError(
                f"The target {name!r} is continuous: it has {n_values:,} different numbers "
                f"({_listed(spelling)}). Group them into classes, or choose another column."
            )
    if too_many:
        raise InputError(
            f"The target {name!r} has {n_values:,} different values ({_listed(spelling)}), "
            f"too many to be classes: the limit is {MAX_CLASSES}, or half the rows of a small "
            "table. Choose another column, or merge some of the classes."
        )


def _check_markers(name: str, spelling: dict[str, str]) -> None:
    for key, typed in spelling.items():
        if key in MARKERS and (len(spelling) > 2 or key in NO_LABEL):
            raise InputError(
                f"{typed!r} in the target {name!r} is ambiguous beside its other values "
                f"({_listed(spelling)}). Pass \"dataset.unlabeled='{typed}'\" if it marks "
                "unlabeled rows (or name the value that does), or "
                "'dataset.unlabeled=[]' if all are classes."
            )

import pandas as pd
import pytest

from ssl_exp.data.target import describe_target, read_target
from ssl_exp.errors import InputError


def read(typed, **settings):
    codes, classes = read_target(pd.Series(typed.split("|"), name="y", dtype="str"), **settings)
    return classes, list(codes)


@pytest.mark.parametrize(
    ("typed", "settings", "classes", "codes"),
    [
        ("Yes|yes |YES|Yes|no| |", {}, ("Yes", "no"), [0, 0, 0, 0, 1, -1, -1]),
        ("1|1.0|0|0,0|0", {}, ("0", "1"), [1, 1, 0, 0, 0]),
        ("1|-1|-1|", {}, ("-1", "1"), [1, 0, 0, -1]),
        ("NA|EU|EU", {}, ("EU", "NA"), [1, 0, 0]),
        ("None|Some|Some", {}, ("Some", "None"), [1, 0, 0]),
        ("TRUE|FALSE|TRUE", {"positive": True}, ("FALSE", "TRUE"), [1, 0, 1]),
        ("10|9|8|9", {}, ("8", "9", "10"), [2, 1, 0, 1]),
        ("0|1|-1|0", {"unlabeled": [-1]}, ("0", "1"), [0, 1, -1, 0]),
        ("0|1|-1|0", {"unlabeled": []}, ("-1", "0", "1"), [1, 2, 0, 1]),
    ],
)
def test_classes(typed, settings, classes, codes):
    assert read(typed, **settings) == (classes, codes)


@pytest.mark.parametrize(
    ("typed", "settings", "message"),
    [
        ("0|1|-1", {}, "ambiguous.*dataset.unlabeled"),
        ("a|b|?", {}, "ambiguous.*dataset.unlabeled"),
        ("a|unlabeled", {}, "ambiguous.*dataset.unlabeled"),
        ("a|b|Unknown", {}, "ambiguous.*dataset.unlabeled"),
        ("0|1|inf", {}, "ambiguous.*dataset.unlabeled"),
        ("|".join(f"k{n // 3}" for n in range(603)), {}, "the limit is 200"),
        ("|".join(str(18 + n % 60) for n in range(600)), {}, "continuous"),
        ("a|b|NA", {}, "ambiguous.*dataset.unlabeled"),
        ("1.1|1.2|1.10|1.1", {}, "'1.1' and '1.10'.*ambiguous"),
        ("| |", {}, "no labels"),
        ("yes|YES|", {}, "only one class"),
        ("0.5|1.7|2.25|9.1", {}, "continuous"),
        ("120|4500|310|99", {}, "continuous"),
        ("|".join(f"name {n}" for n in range(40)), {}, "too many"),
        ("yes|no", {"positive": "yess"}, "Did you mean 'yes'"),
        ("yes|no|yse", {"positive": "yes"}, "needs two classes"),
    ],
)
def test_refusals(typed, settings, message):
    with pytest.raises(InputError, match=message):
        read(typed, **settings)


@pytest.mark.parametrize("prefix", ["k", ""])
def test_many_classes_of_one_label_each_are_read_and_counted(prefix):
    classes, codes = read("|".join(f"{prefix}{n}" for n in range(150)) + "|" * 400)
    note = describe_target("y", pd.Series(codes).to_numpy(), classes)
    assert "150 labels of 150 classes" in note
    assert len(note) < 120


@pytest.mark.parametrize("marker", ["TODO", "-999"])
def test_a_placeholder_beside_two_classes_is_asked_about(marker):
    with pytest.raises(InputError, match="ambiguous"):
        read_target(pd.Series(["0", "1", marker] * 5, name="y"))

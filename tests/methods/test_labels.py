import numpy as np
import pandas as pd
import pytest

from ssl_exp.methods.labels import class_shares, decode_labels, encode_labels


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        ([5, -1, 2], [2, 5]),
        ([5.0, np.nan, 2.0], [2, 5]),
        ([True, None, False], [False, True]),
        (["b", np.nan, "a"], ["a", "b"]),
        (["b", "-1", "a"], ["a", "b"]),
        (np.array(["b", -1, "a"]), ["a", "b"]),
        (pd.Series(["b", "-1", "a"]), ["a", "b"]),
        (pd.Series([5, None, 2], dtype="Int64"), [2, 5]),
        (pd.Series([True, None, False], dtype="boolean"), [False, True]),
        (pd.Series(["b", None, "a"], dtype="category"), ["a", "b"]),
    ],
)
def test_every_way_to_mark_an_unlabeled_row(y, classes):
    found, codes = encode_labels(y)
    assert found.tolist() == classes
    assert codes.tolist() == [1, -1, 0]
    assert decode_labels(found, codes).tolist() == [classes[1], -1, classes[0]]


def test_a_class_that_only_queries_show_counts_half_a_row():
    y, queried = np.array([0, 0, 0, 1, 2, 2, -1]), np.array([0, 0, 0, 0, 1, 1, 0], bool)
    np.testing.assert_allclose(class_shares(y, queried, 3), np.array([3, 1, 0.5]) / 4.5)

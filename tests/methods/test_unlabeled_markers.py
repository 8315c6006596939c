import numpy as np
import pytest

from ssl_exp.methods.labels import encode_labels


@pytest.mark.parametrize(
    "y",
    [["a", "", "b"], np.array(["a", "", "b"]), np.ma.array([3, 4, 5], mask=[False, True, False])],
)
def test_empty_text_and_masked_values_are_unlabeled(y):
    assert encode_labels(y)[1].tolist() == [0, -1, 1]

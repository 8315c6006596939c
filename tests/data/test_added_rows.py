import numpy as np
import pandas as pd
import pytest

from ssl_exp.data.file import load_file
from ssl_exp.errors import InputError

ROWS = pd.DataFrame({"x": np.arange(12) / 8, "y": list("ab") * 6, "city": list("ppq") * 4})


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("pool_columns", [["x", "city"], ["x", "y", "city"]])
def test_three_files_read_as_one(tmp_path, header, pool_columns):
    parts = {"path": ROWS[:6], "unlabeled_path": ROWS[6:8][pool_columns], "test_path": ROWS[8:]}
    for name, rows in parts.items():
        rows = rows.iloc[:, ::-1] if header and name == "test_path" else rows
        rows.to_csv(tmp_path / name, index=False, header=header)
    table = load_file(target="y" if header else 1, **{name: tmp_path / name for name in parts})
    assert table.features.to_numpy().tolist() == ROWS[["x", "city"]].to_numpy().tolist()
    assert list(table.codes) == [0, 1] * 3 + [-1, -1] + [0, 1] * 2
    assert (table.n_added_unlabeled, table.n_added_test) == (2, 4)


def test_only_a_dropped_column_may_be_missing(tmp_path):
    ROWS[["x", "y"]].to_csv(tmp_path / "test.csv", index=False)
    with pytest.raises(InputError, match=r"test_path=.*test\.csv lacks the columns 'city'"):
        load_file(ROWS, "y", test_path=tmp_path / "test.csv")
    assert len(load_file(ROWS, "y", drop="city", test_path=tmp_path / "test.csv").codes) == 24


def test_libsvm_files_share_their_columns(tmp_path):
    (tmp_path / "train").write_text("1 1:5\n0 2:6\n")
    (tmp_path / "test").write_text("1 3:7\n")
    table = load_file(tmp_path / "train", test_path=tmp_path / "test")
    np.testing.assert_array_equal(table.features.toarray(), np.diag([5, 6, 7]))

"""A DataFrame gives the same data set as the CSV file that pandas makes of it."""

import datetime
import decimal

import numpy as np
import pandas as pd
import pytest

from ssl_exp.data.file import load_file, read_file
from ssl_exp.errors import InputError

N = 40


def mixed_frame():
    rng = np.random.default_rng(0)
    steps = pd.Series(rng.integers(0, 9_000, N))
    moments = pd.Timestamp("2024-01-13") + pd.to_timedelta(steps, "h")
    frame = pd.DataFrame(
        {
            "float": rng.normal(size=N) * 10.0 ** rng.integers(-9, 20, N),
            "single": rng.normal(size=N).astype("float32"),
            "half": rng.integers(0, 9, N).astype("float16") / 2,
            "nullable": steps.astype("Int64"),
            "flag": steps % 2 == 0,
            "maybe": (steps % 3 == 0).astype("boolean"),
            "level": pd.Categorical(rng.choice(["low", "high", "NA"], N)),
            "band": pd.cut(steps, 3),
            "text": [" ".join(rng.choice(list("abcdefgh"), 9)) + ', "é"\n' for _ in range(N)],
            "moment": moments,
            "zoned": moments.dt.tz_localize("UTC").dt.tz_convert("Europe/Paris"),
            "day": moments.dt.date,
            "took": pd.to_timedelta(steps - 100, "min"),
            "mixed": [1, "2", 3.5, decimal.Decimal("4.25"), None] * (N // 5),
            "things": ["a", 1, datetime.date(2024, 1, 2), True, {"k": 1}] * (N // 5),
            "sparse": pd.arrays.SparseArray(steps % 4, fill_value=0),
            7: steps % 5,
            "y": rng.choice([0.0, 1.0, np.nan], N),
        }
    )
    for name in ("float", "nullable", "maybe", "level", "text", "moment", "zoned", "took"):
        frame.loc[rng.choice(N, 3), name] = None
    frame.insert(1, "float", steps / 7, allow_duplicates=True)
    return frame.set_axis(pd.MultiIndex.from_arrays([steps % 2, ["same"] * N]))


@pytest.mark.parametrize("target", ["y", "flag", "maybe", 7])
def test_a_frame_reads_as_its_csv_file(tmp_path, target):
    frame = mixed_frame()
    frame.to_csv(tmp_path / "frame.csv", index=False)
    table, from_file = load_file(frame, target), load_file(tmp_path / "frame.csv", target)
    pd.testing.assert_frame_equal(frame, mixed_frame())
    pd.testing.assert_frame_equal(table.features, from_file.features, check_exact=True)
    assert (table.classes, list(table.codes)) == (from_file.classes, list(from_file.codes))


def test_typed_columns_keep_their_values():
    frame = mixed_frame().reset_index(drop=True)
    features = load_file(frame, "y").features
    assert len(features.columns) == len(frame.columns) - 1
    np.testing.assert_array_equal(features[["float", "float.1"]], frame["float"])
    np.testing.assert_array_equal(features["took"], frame["took"].dt.total_seconds())
    np.testing.assert_array_equal(features["zoned"], frame["zoned"].dt.tz_convert(None))
    np.testing.assert_array_equal(features["mixed"][:5], [1, 2, 3.5, 4.25, np.nan])


def test_no_row_of_a_frame_is_taken_for_a_header_or_skipped():
    frame = pd.DataFrame({"x": ["x", None, "1", "total"], "y": ["a", None, "a", "b"]})
    assert list(load_file(frame, "y").codes) == [0, -1, 0, 1]


@pytest.mark.parametrize(("labels", "classes"), [([None] * 3, ()), (["no", None, "no"], ("no",))])
def test_labeling_may_start_before_every_class_is_seen(tmp_path, labels, classes):
    frame = pd.DataFrame({"x": [0.5, 1.5, 4], "y": labels})
    frame.to_csv(tmp_path / "t.csv", index=False)
    for source in (frame, tmp_path / "t.csv"):
        table = read_file(source, "y", positive="yes", classes_may_be_missing=True).table
        assert table.classes == classes
        assert list(table.codes) == [0 if label else -1 for label in labels]
        with pytest.raises(InputError, match="Label a few rows"):
            read_file(source, "y")

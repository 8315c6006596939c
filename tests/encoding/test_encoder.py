import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from ssl_exp.data.file import read_file
from ssl_exp.encoding import columns as encoder_module
from ssl_exp.encoding.matrix import columns_of
from ssl_exp.encoding.scaling import REACH, fit_scale, scale
from ssl_exp.encoding.table import TableEncoder
from ssl_exp.errors import InputError
from ssl_exp.tracking import format_2

N = 200


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    rng = np.random.default_rng(0)
    words = ["good", "bad", "late", "call", "again", "never", "price", "café"]
    frame = pd.DataFrame(
        {
            "number": rng.permutation(N) + 1,
            "customer_id": rng.integers(0, 10**6, N),
            "email": [f"person{n}@example.org" for n in range(N)],
            "country": "NO",
            "income": rng.choice(90_000, N, replace=False),
            "rate": np.where(rng.random(N) < 0.1, "?", rng.normal(size=N).round(3).astype(str)),
            "zip": rng.choice(["007", "012", "340", ""], N),
            "plan": rng.choice(["None", "Gold", "gold ", "NA", "Basic"], N),
            "active": rng.choice(["TRUE", "FALSE", ""], N),
            "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 10**8, N), "s"),
            "remark": [" ".join(rng.choice(words, 8)) for _ in range(N)],
            "y": rng.choice(["a", "b", ""], N),
        }
    )
    path = tmp_path_factory.mktemp("encoder") / "table.csv"
    frame.to_csv(path, index=False)
    return path


def test_kinds_are_found_and_ids_left_out(path):
    table = read_file(path, "y").table
    assert {name: reading["kind"] for name, reading in table.encoder.readings.items()} == {
        "income": "number",
        "rate": "number",
        "zip": "category",
        "plan": "category",
        "active": "category",
        "seen": "date",
        "remark": "text",
    }
    assert (
        "'number' (ID), 'customer_id' (ID), 'email' (ID) and 'country' (constant)"
        in table.notes[-1]
    )


def test_raw_frames_give_the_same_numbers_after_saving(path, tmp_path):
    file = read_file(path, "y", drop="remark")
    encoder = clone(file.table.encoder).fit(file.table.features[:150])
    expected = encoder.transform(file.table.features)
    assert expected.dtype == np.float64 and expected.flags.c_contiguous
    assert np.isfinite(expected).all() and expected.shape[1] == len(encoder.source_columns_)
    (tmp_path / "saved").write_bytes(format_2.dumps(encoder)[0])
    encoder = format_2.load(tmp_path / "saved")
    parsed = pd.read_csv(path)
    for raw in (file.sheet.cells, parsed, parsed.convert_dtypes(), parsed.iloc[:, ::-1]):
        np.testing.assert_allclose(encoder.transform(raw), expected, atol=1e-12)
    one_at_a_time = [encoder.transform(parsed[row : row + 1].astype(object)) for row in range(8)]
    np.testing.assert_allclose(np.vstack(one_at_a_time), expected[:8], atol=1e-12)


def test_new_levels_and_blanks_are_fine_and_a_missing_column_is_named(path):
    table = read_file(path, "y").table
    encoder = clone(table.encoder).fit(table.features)
    blank = pd.DataFrame([dict.fromkeys(table.features)]).assign(plan="Platinum")
    encoded = encoder.transform(blank).toarray()[0]
    assert np.isfinite(encoded).all()
    assert not encoded[np.array(encoder.source_columns_) == "plan"].any()
    with pytest.raises(InputError, match=r"lacks: 'income'\. Did you mean 'incomes'"):
        encoder.transform(blank.rename(columns={"income": "incomes"}))


def test_text_is_scikit_learns_tfidf(path):
    remarks = pd.read_csv(path)[["remark"]]
    ours = TableEncoder({"remark": {"kind": "text"}}).fit_transform(remarks)
    trigrams = {"analyzer": "char_wb", "ngram_range": (3, 3), "min_df": 2}
    theirs = [
        TfidfVectorizer(sublinear_tf=True, **options).fit_transform(remarks["remark"])
        for options in ({}, trigrams)
    ]
    assert sparse.issparse(ours) and ours.has_canonical_format
    np.testing.assert_allclose(ours.toarray(), sparse.hstack(theirs).toarray() / np.sqrt(2))


def test_a_misspelled_or_unspaced_text_is_still_nearest_its_own():
    texts = ["refund my payment", "deliver the parcel", "请把钱退还给我", "包裹什么时候送到"]
    encoder = TableEncoder({"t": {"kind": "text"}}).fit(pd.DataFrame({"t": texts * 2}))
    new = pd.DataFrame({"t": ["refunds paymnt", "delivery parcels", "退还给我吧", "送到了", ""]})
    likeness = (encoder.transform(new) @ encoder.transform(pd.DataFrame({"t": texts})).T).toarray()
    assert likeness[:4].argmax(axis=1).tolist() == [0, 1, 2, 3] and not likeness[4].any()


def test_kinds_name_each_column(path):
    table = read_file(path, "y").table
    encoder = clone(table.encoder).fit(table.features)
    X, kinds = encoder.transform(table.features), np.array(encoder.kinds_)
    found = pd.Series(kinds).groupby(encoder.source_columns_).agg(lambda k: " ".join(k.unique()))
    assert found.to_dict() == {
        "active": "category",
        "income": "number",
        "plan": "category",
        "rate": "number category",
        "remark": "words",
        "seen": "number",
        "zip": "category",
    }
    assert set(columns_of(X, encoder.kinds_, "category").ravel()) == {0, 1}
    assert (columns_of(X, encoder.kinds_, "words") != X[:, kinds == "words"]).nnz == 0
    assert columns_of(X, encoder.kinds_, "embedding").shape == (N, 0)


@pytest.mark.parametrize("extreme", [1e6, -1e12, 1e308])
@pytest.mark.parametrize("draw", ["normal", "lognormal", "poisson"])
def test_one_extreme_value_does_not_flatten_its_column(draw, extreme):
    usual = getattr(np.random.default_rng(1), draw)(size=100).astype(float)
    numbers = np.append(usual, extreme)
    scaled = scale(numbers, *fit_scale(numbers))
    assert 0.8 < scaled[:-1].std() < 1.2 and abs(scaled[-1]) < REACH + 11
    np.testing.assert_array_equal(pd.Series(scaled).rank(), pd.Series(numbers).rank())


def test_a_moderate_tail_stays_straight_and_a_heavy_one_is_bent():
    rng = np.random.default_rng(3)
    moderate, heavy = rng.gamma(2, size=5000), rng.lognormal(sigma=2, size=5000)
    assert np.corrcoef(moderate, scale(moderate, *fit_scale(moderate)))[0, 1] > 0.999
    assert scale(heavy, *fit_scale(heavy)).max() < 6 < (heavy.max() - heavy.mean()) / heavy.std()


def test_failures_in_a_tail_are_found_as_with_plain_standardization(data_file):
    causes = ["TWF", "HDF", "PWF", "OSF", "RNF"]
    table = read_file(data_file("ai4i2020.csv"), "Machine failure", drop=causes).table
    encodings = (
        clone(table.encoder).fit_transform(table.features),
        StandardScaler().fit_transform(pd.get_dummies(table.features)),
    )
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    ours, standard = (
        cross_val_score(LinearSVC(class_weight="balanced"), X, table.codes, cv=folds, scoring="f1")
        for X in encodings
    )
    assert ours.mean() > standard.mean() - 0.01


def test_many_levels_take_few_columns(monkeypatch):
    rng = np.random.default_rng(2)
    shops = pd.DataFrame({"shop": [f"s{n}" for n in rng.zipf(1.1, 40_000) % 10_000]})
    encoder = TableEncoder({"shop": {"kind": "category"}})
    assert encoder.fit_transform(shops).shape == (40_000, 65)
    monkeypatch.setattr(encoder_module, "ONE_HOT_CELLS", 400_000)
    assert encoder.fit_transform(shops).shape == (40_000, 11)


def test_the_state_that_the_first_models_stored_keeps_its_meaning():
    encoder = TableEncoder(
        {"x": {"kind": "number", "unit": "kg", "decimal": ","}, "c": {"kind": "category"}}
    )
    encoder.states_ = {
        "x": {"scale": [1000.0, 2.0, 0.0, 0.5], "flag_blanks": True},
        "c": {"levels": ["7", "new york"], "repeated": "7\nq", "commonness": np.array([1, 0.5])},
    }
    raw = pd.DataFrame({"x": ["1.002 kg", "", "1000"], "c": ["007", " New  York", "Q"]})
    expected = [[2 * np.arcsinh(1), 0, 1, 0, 1], [0, 1, 0, 1, 0], [0, 0, 0, 0, 0.5]]
    np.testing.assert_allclose(encoder.transform(raw), expected)


def test_text_that_the_first_models_stored_has_no_trigrams():
    encoder = TableEncoder({"t": {"kind": "text"}})
    encoder.states_ = {"t": {"terms": "! late 钱", "idf": np.array([1.0, 2.0, 2.0])}}
    found = encoder.transform(pd.DataFrame({"t": ["Late,退钱!", "late LATE", "new"]})).toarray()
    np.testing.assert_allclose(found, [[1 / 3, 2 / 3, 2 / 3], [0, 1, 0], [0, 0, 0]])


def test_a_column_that_looks_like_an_id_can_be_kept(path):
    assert read_file(path, "y", keep="number").table.features["number"].max() == N


def test_codes_are_categories_but_one_leading_zero_makes_no_code(tmp_path):
    calls = ["05", *map(str, np.arange(59) % 20)]
    frame = pd.DataFrame({"store_id": np.arange(60) % 7, "calls": calls, "y": ["a", "b"] * 30})
    frame.to_csv(tmp_path / "table.csv", index=False)
    readings = read_file(tmp_path / "table.csv", "y").table.encoder.readings
    assert [reading["kind"] for reading in readings.values()] == ["category", "number"]

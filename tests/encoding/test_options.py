import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from ssl_exp.encoding import options
from ssl_exp.encoding.custom import CustomEncoder
from ssl_exp.encoding.options import new_encoder
from ssl_exp.encoding.sparse import SparseEncoder
from ssl_exp.encoding.table import TableEncoder
from ssl_exp.encoding.unit_range import UnitRangeEncoder
from ssl_exp.errors import InputError
from ssl_exp.tracking import format_2

PLAIN = {"_target_": options.PLAIN}
FRAME = pd.DataFrame(
    {"a": [1.0, 50.0, 3.0, 7000.0], "b": [2.0, np.nan, 8.0, 4.0], "c": ["x", "y", "y", "x"]}
)
READINGS = {"a": {"kind": "number"}, "b": {"kind": "number"}, "c": {"kind": "category"}}
#: FRAME's numbers with the blank as the median, the blank's flag, and the category.
NUMBERS = [[1, 2, 0, 0], [50, 4, 1, 1], [3, 8, 0, 1], [7000, 4, 0, 0]]


def custom(transformer, readings=READINGS):
    return CustomEncoder(transformer, TableEncoder(readings, scale=False))


def test_plain_leaves_the_numbers_of_every_kind_of_data_set_as_they_are():
    encoder = new_encoder(TableEncoder(READINGS), PLAIN, 0)
    np.testing.assert_array_equal(encoder.fit_transform(FRAME), NUMBERS)
    assert encoder.kinds_ == ["number", "number", "category", "category"]
    encoder = new_encoder(UnitRangeEncoder(), PLAIN, 0)
    np.testing.assert_array_equal(encoder.fit_transform(FRAME), np.delete(NUMBERS, 2, axis=1))
    assert encoder.kinds_ == ["number", "number", "category"]
    encoder = new_encoder(SparseEncoder(), PLAIN, 0)
    np.testing.assert_array_equal(encoder.fit_transform(np.array(NUMBERS)).toarray(), NUMBERS)
    assert encoder.kinds_ == ["number"] * 4
    assert set(encoder.fit(sparse.eye(400, format="csr")).kinds_) == {"words"}


def test_vectors_keep_their_distances_and_a_blank_becomes_the_mean():
    vectors = 1000 + np.random.default_rng(0).normal(size=(6, 5))
    frame = pd.DataFrame({"v": [*vectors, None]})
    own = TableEncoder({"v": {"kind": "vector", "size": 5}})
    centered = vectors - vectors.mean(axis=0)
    expected = np.vstack([centered / np.linalg.norm(centered) * np.sqrt(6), np.zeros(5)])
    np.testing.assert_allclose(own.fit_transform(frame), expected, atol=1e-9)
    assert own.kinds_ == ["embedding"] * 5
    np.testing.assert_array_equal(new_encoder(own, PLAIN, 0).fit_transform(frame)[:6], vectors)


def test_a_transformer_of_tables_gets_typed_columns_and_may_return_a_frame(tmp_path):
    transformer = make_column_transformer(
        (StandardScaler(), ["a"]), (OneHotEncoder(sparse_output=False), ["c"])
    ).set_output(transform="pandas")
    encoder = custom(transformer)
    X = encoder.fit_transform(FRAME.astype(str))
    assert type(X) is np.ndarray and encoder.kinds_ == ["number"] * 3
    np.testing.assert_allclose(X, transformer.fit_transform(FRAME))
    (tmp_path / "saved").write_bytes(format_2.dumps(encoder)[0])
    np.testing.assert_array_equal(format_2.load(tmp_path / "saved").transform(FRAME), X)


def test_a_transformer_of_numbers_gets_the_plain_encoding():
    settings = {"_target_": "sklearn.decomposition.PCA", "n_components": 2}
    X = new_encoder(TableEncoder(READINGS), settings, 0).fit_transform(FRAME)
    np.testing.assert_allclose(X, PCA(2).fit_transform(NUMBERS), atol=1e-6)
    settings = {"_target_": "sklearn.preprocessing.MaxAbsScaler"}
    X = new_encoder(SparseEncoder(), settings, 0).fit_transform(sparse.csr_matrix(NUMBERS))
    np.testing.assert_allclose(X.toarray(), NUMBERS / np.max(NUMBERS, axis=0))


def test_a_blank_that_only_new_rows_have_becomes_the_median():
    encoder = custom(PCA(1), {"a": {"kind": "number"}}).fit(FRAME)
    blank, median = encoder.transform(pd.DataFrame({"a": ["", "26.5"]}))
    assert blank == median


def test_a_vectorizer_gets_the_text():
    texts = ["red apple pie", "green apple", "red car", "fast green car"]
    pipeline = make_pipeline(TfidfVectorizer(), TruncatedSVD(2, random_state=0))
    X = custom(pipeline, {"t": {"kind": "text"}}).fit_transform(pd.DataFrame({"t": texts}))
    np.testing.assert_allclose(X, pipeline.fit_transform(texts), atol=1e-12)


@pytest.mark.parametrize(
    ("transformer", "message"),
    [
        (LogisticRegression(), "is no transformer"),
        (SelectKBest(k=1), "without labels"),
        (make_column_transformer((StandardScaler(), ["d"])), "given the table: .*column"),
        (TfidfVectorizer(), "dataset.text"),
        (FunctionTransformer(lambda X: np.ones((2, 2))), r"4 rows into shape \(2, 2\)"),
        (FunctionTransformer(lambda X: np.full((4, 1), np.nan)), "blanks or infinite"),
    ],
)
def test_a_transformer_that_cannot_serve_is_refused_with_the_cause(transformer, message):
    with pytest.raises(InputError, match=message):
        custom(transformer).fit(FRAME)

"""Free text as TF-IDF, with a state that is quick to save: one string and one array."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ssl_exp.arrays import Features

MAX_TERMS = 100_000
#: Words, currency signs, and single characters of the scripts that have no spaces.
TERM = r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W\u0e00-\u0e7f\u3040-\u9fff]+|[$€£¥!?]"


def fit_words(text: pd.Series) -> dict[str, Any]:
    counter = _counter(max_features=MAX_TERMS, binary=True)
    if not any(map(counter.build_analyzer(), text)):
        return {"terms": "", "idf": np.zeros(0)}
    rows_with_term = np.asarray(counter.fit_transform(text).sum(axis=0)).ravel()
    return {
        "terms": " ".join(counter.get_feature_names_out()),
        "idf": np.log((1 + len(text)) / (1 + rows_with_term)) + 1,
    }


def weigh_words(text: pd.Series, terms: str, idf: np.ndarray) -> Features:
    """Rows of unit length, with logarithmic counts."""
    from sklearn.preprocessing import normalize

    if not terms or text.empty:
        return sparse.csr_matrix((len(text), len(idf)))
    counts = _counter(vocabulary=terms.split(" "), dtype=np.float64).transform(text)
    counts.data = (1 + np.log(counts.data)) * idf[counts.indices]
    return normalize(counts, copy=False)


def _counter(**options: Any) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(token_pattern=TERM, lowercase=False, **options)

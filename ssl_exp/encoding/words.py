"""Free text as TF-IDF of words and of character trigrams.

The fitted state is quick to save: a string and an array for each of the two.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ssl_exp.arrays import Features, Scores
from ssl_exp.geometry.points import squared_norms

MAX_TERMS = 100_000
#: Words, currency signs, and single characters of the scripts that have no spaces.
TERM = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W\u0e00-\u0e7f\u3040-\u9fff]+|[$€£¥!?]")


def fit_words(text: pd.Series) -> dict[str, Any]:
    """Every word, and the trigrams that occur in two texts or more."""
    tokens, counts = _count(text, str.split)
    terms, idf = _common(*_count_in(tokens, counts, TERM.findall), least=1)
    trigrams, trigram_idf = _common(*_count_in(tokens, counts, _trigrams), least=2)
    return {
        "terms": " ".join(terms),
        "idf": idf,
        "trigrams": "".join(trigrams),
        "trigram_idf": trigram_idf,
    }


def count_of_terms(state: dict[str, Any]) -> int:
    return len(state.get("idf", ())) + len(state.get("trigram_idf", ()))


def weigh_words(text: pd.Series, state: dict[str, Any]) -> Features:
    """Rows of unit length, to which words and trigrams give half each; counts are logarithmic."""
    tokens, counts = _count(text, str.split)
    parts = [
        _tf_idf(counts @ _count(tokens, TERM.findall, state["terms"].split())[1], state["idf"])
    ]
    if joined := state.get("trigrams"):
        trigrams = [joined[start : start + 3] for start in range(0, len(joined), 3)]
        parts.append(_tf_idf(counts @ _count(tokens, _trigrams, trigrams)[1], state["trigram_idf"]))
    return _unit_rows(sparse.hstack(parts, format="csr")).sorted_indices()


def _trigrams(token: str) -> list[str]:
    padded = f" {token} "
    return [padded[start : start + 3] for start in range(len(token))]


def _count(
    texts: Iterable[str], split: Callable[[str], list[str]], terms: Sequence[str] | None = None
) -> tuple[Sequence[str], Features]:
    """The terms, by default all that occur, and how often each text has each of them."""
    pieces = [split(text) for text in texts]
    rows = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
    found = np.array(list(chain.from_iterable(pieces)), dtype=object)
    if terms is None:
        columns, terms = pd.factorize(found, sort=True)
    else:
        columns = pd.Index(terms, dtype=object).get_indexer(pd.Index(found, dtype=object))
    known, shape = columns >= 0, (len(pieces), len(terms))
    return terms, sparse.csr_matrix((np.ones(known.sum()), (rows[known], columns[known])), shape)


def _count_in(
    tokens: Sequence[str], counts: Features, split: Callable[[str], list[str]]
) -> tuple[Sequence[str], Features]:
    """Each distinct token is split once, which is many times faster than splitting each text."""
    terms, in_tokens = _count(tokens, split)
    return terms, counts @ in_tokens


def _common(terms: Sequence[str], counts: Features, least: int) -> tuple[list[str], Scores]:
    """The commonest terms that `least` texts have, and their inverse document frequencies."""
    texts = np.bincount(counts.indices, minlength=len(terms))
    kept = np.sort(np.argsort(-texts, kind="stable")[: min(MAX_TERMS, (texts >= least).sum())])
    return [terms[i] for i in kept], np.log((1 + counts.shape[0]) / (1 + texts[kept])) + 1


def _tf_idf(counts: Features, idf: Scores) -> Features:
    counts.data = (1 + np.log(counts.data)) * idf[counts.indices]
    return _unit_rows(counts)


def _unit_rows(X: Features) -> Features:
    X.data /= np.repeat(np.sqrt(squared_norms(X)), np.diff(X.indptr))
    return X

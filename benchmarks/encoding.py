"""Text: what each encoder is worth, what embedding costs, and graph methods on many texts."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC

import ssl_exp
from benchmarks.harness import Row, cpu_seconds, faster
from ssl_exp.arrays import UNLABELED, Codes, Features
from ssl_exp.encoding import options
from ssl_exp.encoding.embedding import embed
from ssl_exp.encoding.table import TableEncoder
from ssl_exp.encoding.text_model import DEFAULT_MODEL, find_model
from ssl_exp.geometry.exact_search import search_all_pairs
from ssl_exp.geometry.neighbors import nearest_neighbors
from ssl_exp.geometry.points import as_table
from ssl_exp.io.downloads import data_folder
from ssl_exp.memo import Memory

OWN = TableEncoder({"text": {"kind": "text"}})
ENCODERS = {"words": options.WORDS, "embedding": options.EMBEDDING, "auto": options.AUTO}


def _encoded(frame: pd.DataFrame, option: str) -> tuple[Features, list[str]]:
    encoder = options.new_encoder(OWN, {"_target_": ENCODERS[option]}, 0)
    return encoder.fit_transform(frame), encoder.kinds_


def _few_labels(truth: Codes, per_class: int, seed: int) -> Codes:
    order = np.random.default_rng(seed).permutation(len(truth))
    kept = order[pd.Series(truth[order]).groupby(truth[order]).cumcount() < per_class]
    return np.where(np.isin(np.arange(len(truth)), kept), truth, UNLABELED)


def _quality(data: str, frame: pd.DataFrame, per_class: int) -> Iterator[Row]:
    truth = pd.factorize(frame["label"])[0]
    for option in ENCODERS:
        (X, kinds), scores = _encoded(frame, option), []
        with Memory().in_use():
            for y in (_few_labels(truth, per_class, seed) for seed in range(3)):
                known = y != UNLABELED
                svm = LinearSVC(class_weight="balanced", tol=1e-3).fit(X[known], y[known])
                spread = ssl_exp.LabelSpreading().fit(X, y, kinds=kinds)
                f1 = partial(f1_score, truth[~known], average="macro")
                scores.append([f1(svm.predict(X[~known])), f1(spread.transduction_[~known])])
        measured = "macro F1 {:.3f} with svm, {:.3f} with labelspread".format(*np.mean(scores, 0))
        yield Row(f"encoder={option}, {data}, {per_class} labels a class", "", measured)


def _cost(data: str, texts: pd.Series) -> Iterator[Row]:
    model = find_model(DEFAULT_MODEL)
    work = partial(embed, texts.sample(1000, random_state=0), model.name, model.digest)
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, SSL_EXP_CACHE=empty):
        measured = f"{cpu_seconds(work, 1):.2g} s; {cpu_seconds(work):.1g} s from the cache"
    yield Row(f"embedding 1,000 texts, {data}", "", measured)
    peers = [TfidfVectorizer(), TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), min_df=2)]
    ours = cpu_seconds(lambda: _encoded(texts.to_frame(), "words"), 1)
    theirs = cpu_seconds(lambda: [peer.fit_transform(texts) for peer in peers], 1)
    yield faster(f"words and trigrams, {data}", "scikit-learn's TF-IDF", ours, theirs, 1)


def _growth(news: pd.DataFrame) -> Iterator[Row]:
    """Made-up texts: 40 words from three items on one topic, and the sum of their vectors."""
    rng, topics = np.random.default_rng(0), pd.factorize(news["label"])[0]
    truth = rng.integers(4, size=50_000)
    members = [np.flatnonzero(topics == topic) for topic in range(4)]
    parents = np.array([rng.choice(members[topic], 3) for topic in truth])
    words = news["text"].str.split().to_numpy()
    pools = ([word for parent in row for word in words[parent]] for row in parents)
    texts = [" ".join(pool[i] for i in rng.permutation(len(pool))[:40]) for pool in pools]
    vectors = _encoded(news, "embedding")[0]
    frame = pd.DataFrame({"text": texts, "vector": [vectors[row].sum(axis=0) for row in parents]})
    readings = {"text": {"kind": "text"}, "vector": {"kind": "vector", "size": vectors.shape[1]}}
    for columns in (["text"], ["vector"], ["text", "vector"]):
        seconds = []
        for n_rows in (5_000, 50_000):
            encoder = TableEncoder({name: readings[name] for name in columns})
            X, y = encoder.fit_transform(frame[:n_rows]), _few_labels(truth[:n_rows], 25, 0)
            model = ssl_exp.LabelSpreading()
            with Memory(2**31).in_use():
                seconds.append(cpu_seconds(partial(model.fit, X, y, kinds=encoder.kinds_), 1))
                found = nearest_neighbors(X := model.X_, 10)[1][:300]
        true = search_all_pairs(as_table(X), as_table(X[:300]), 11)[1][:, 1:]
        recall = (found[:, :, None] == true[:, None]).any(axis=1).mean()
        ours, exact = ((truth[rows] == truth[:300, None]).mean() for rows in (found, true))
        small, large = seconds
        measured = (
            f"{large / small:.1f}x ({large:.3g} s against {small:.3g} s); recall {recall:.2f}, and "
            f"{ours:.1%} of the neighbors share the row's class ({exact:.1%} of the true ones)"
        )
        what = f"labelspread on 50,000 texts, as {' and '.join(columns)}"
        yield Row(what, "itself at 5,000", measured, "at most 15x", large <= 15 * small)


def measure() -> Iterator[Row]:
    names = {"Banking77": "banking77_train.csv", "AG News": "agnews.csv"}
    frames = {data: pd.read_csv(data_folder() / "text" / name) for data, name in names.items()}
    for (data, frame), per_class in zip(frames.items(), (5, 10), strict=True):
        yield from _quality(data, frame, per_class)
        yield from _cost(data, frame["text"])
    yield from _growth(frames["AG News"])

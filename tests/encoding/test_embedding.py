import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import pandas as pd
import pytest

import ssl_exp
from ssl_exp.encoding import embedding, options
from ssl_exp.encoding.embedding import embed
from ssl_exp.encoding.matrix import columns_of
from ssl_exp.encoding.options import embed_ahead, new_encoder, settle_encoder
from ssl_exp.encoding.progress import reported_to
from ssl_exp.encoding.table import TableEncoder
from ssl_exp.encoding.text_model import DEFAULT_MODEL, TextModel, find_model
from ssl_exp.errors import InputError
from ssl_exp.tracking import format_2

TEXTS = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
FRAME = pd.DataFrame({"remark": [*TEXTS, ""], "age": [20, 30, 40, 50]})
OWN = TableEncoder({"remark": {"kind": "text"}, "age": {"kind": "number"}})
AUTO = {"_target_": options.AUTO, "model": None}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_EXP_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def model():
    return find_model(DEFAULT_MODEL)


@pytest.fixture
def folder(model, tmp_path):
    """The default model as a user's own folder."""
    (tmp_path / "mine").mkdir()
    shutil.copy(model.folder / "tokenizer.json", tmp_path / "mine")
    (tmp_path / "mine" / "model.onnx").symlink_to(model.folder / "onnx" / "model.onnx")
    return tmp_path / "mine"


@pytest.fixture
def embedded(monkeypatch):
    """The texts that reach the model."""
    texts, original = [], TextModel.embed
    monkeypatch.setattr(TextModel, "embed", lambda m, new: texts.extend(new) or original(m, new))
    return texts


@pytest.fixture
def offline(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "no models"))


def vectors_of(model, texts):
    found = {p: v for positions, batch in model.embed(texts) for p, v in zip(positions, batch)}  # noqa: B905
    return np.array([found[position] for position in range(len(texts))])


def test_similarities_are_those_that_sentence_transformers_documents(model):
    vectors = vectors_of(model, TEXTS)
    expected = [[1, 0.6660, 0.1046], [0.6660, 1, 0.1411], [0.1046, 0.1411, 1]]
    np.testing.assert_allclose(vectors @ vectors.T, expected, atol=1e-4)


@pytest.mark.parametrize("quantized", [False, True])
def test_a_vector_does_not_depend_on_the_other_texts(folder, quantized):
    if quantized:
        name, revision = DEFAULT_MODEL.split("@")
        file = huggingface_hub.hf_hub_download(name, "onnx/model_quantized.onnx", revision=revision)
        (folder / "model.onnx").unlink()
        (folder / "model.onnx").symlink_to(file)
    model = find_model(str(folder))
    texts = ["my card is lost", "the dog ran off", "one two three four", "long " * 5000, "\u0301"]
    alone = np.vstack([vectors_of(model, [text]) for text in texts])
    np.testing.assert_allclose(vectors_of(model, texts), alone, atol=1e-6)
    assert np.isfinite(alone).all()


def test_a_model_that_pools_its_first_token_is_run_so(model, folder):
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text('{"pooling_mode_cls_token": true}')
    first = find_model(str(folder))
    assert first.digest != model.digest
    assert (vectors_of(first, TEXTS) * vectors_of(model, TEXTS)).sum(axis=1).max() < 0.9


def test_each_text_is_embedded_once_and_not_stored(model, embedded, cache):
    first = embed([TEXTS[0], "", TEXTS[1], TEXTS[0]], model.name, model.digest)
    second = embed(TEXTS, model.name, model.digest)
    assert embedded == TEXTS and first[1] is None
    np.testing.assert_array_equal([first[3], first[2]], second[:2])
    (file,) = cache.rglob("*.*")
    assert b"weather" not in file.read_bytes()


def test_an_interrupted_embedding_keeps_what_was_done(model, embedded, monkeypatch):
    monkeypatch.setattr(embedding, "SAVED_AT_ONCE", 1)
    texts = ["a", "a b", "a b c"]

    def interrupt(what, done, total):
        if done == 3:
            raise KeyboardInterrupt

    with reported_to(interrupt), pytest.raises(KeyboardInterrupt):
        embed(texts, model.name, model.digest)
    embed(texts, model.name, model.digest)
    assert embedded == [*texts, "a b c"]


def test_processes_share_the_cache(cache):
    code = (
        "import sys; from ssl_exp.encoding.embedding import VectorCache\n"
        "for n in range(40): VectorCache('m').write({b'%d' % n: b'x', b'%s%d' % "
        "(sys.argv[1].encode(), n): b'y'}); VectorCache('m').read([b'0'])"
    )
    writers = [subprocess.Popen([sys.executable, "-W", "error", "-c", code, who]) for who in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    keys = [f"{who}{n}".encode() for who in ("", "a", "b", "c") for n in range(40)]
    assert len(embedding.VectorCache("m").read(keys)) == 160


def test_a_damaged_cache_costs_time_only(model, cache):
    expected = embed(TEXTS, model.name, model.digest)
    next(cache.rglob("*.sqlite")).write_bytes(b"no database" * 100)
    with pytest.warns(UserWarning, match="embedded anew"):
        np.testing.assert_array_equal(embed(TEXTS, model.name, model.digest), expected)


def test_auto_puts_the_embedding_between_numbers_and_words(model, embedded):
    settings = settle_encoder(OWN, AUTO).settings
    assert (settings["model"], settings["digest"]) == (DEFAULT_MODEL, model.digest)
    assert settle_encoder(OWN, settings).settings == settings
    embed_ahead(OWN, settings, pd.DataFrame(OWN.read(FRAME)))
    encoder = new_encoder(OWN, settings, 0)
    X, kinds = encoder.fit_transform(FRAME), encoder.kinds_
    assert len(embedded) == 3 and X.shape[1] == len(kinds) == len(encoder.source_columns_)
    assert kinds[:385] == ["number"] + ["embedding"] * 384 and set(kinds[385:]) == {"words"}
    centered = (vectors := vectors_of(model, TEXTS)) - vectors.mean(axis=0)
    expected = np.vstack([centered / np.linalg.norm(centered) * np.sqrt(3), np.zeros(384)])
    np.testing.assert_allclose(columns_of(X, kinds, "embedding"), expected, atol=1e-6)
    alone = new_encoder(OWN, {"_target_": options.EMBEDDING}, 0).fit_transform(FRAME)
    np.testing.assert_array_equal(alone, X[:, :385].toarray())


def test_a_saved_encoder_follows_a_moved_model_and_refuses_a_changed_one(
    folder, tmp_path, monkeypatch
):
    encoder = new_encoder(OWN, AUTO | {"model": str(folder)}, 0).fit(FRAME)
    (tmp_path / "saved").write_bytes(format_2.dumps(encoder)[0])
    saved, new = format_2.load(tmp_path / "saved"), FRAME.assign(remark="it rains")
    expected = encoder.transform(new)
    assert "onnxruntime" in saved.model_requirements
    monkeypatch.setenv("SSL_EXP_CACHE", str(tmp_path / "other"))
    (tmp_path / "project").mkdir()
    moved = folder.rename(tmp_path / "project" / "mine")
    with pytest.raises(InputError, match="mine is no folder"):
        saved.transform(new)
    monkeypatch.chdir(moved.parent)
    assert (saved.transform(new) != expected).nnz == 0
    with (moved / "tokenizer.json").open("a") as file:
        file.write("\n")
    with pytest.raises(InputError, match="has changed since"):
        saved.transform(new.assign(remark="it snows"))


def test_without_the_model_auto_goes_on_with_words_and_the_others_stop(model, request):
    fitted = new_encoder(OWN, AUTO, 0).fit(FRAME)
    request.getfixturevalue("offline")
    settings, notice = settle_encoder(OWN, AUTO)
    assert settings == {"_target_": options.WORDS} and "Going on with encoder=words" in notice
    with pytest.warns(UserWarning, match="cannot be had"):
        assert set(new_encoder(OWN, AUTO, 0).fit(FRAME).kinds_) == {"number", "words"}
    with pytest.raises(InputError, match="cannot be had"):
        settle_encoder(OWN, {"_target_": options.EMBEDDING})
    with pytest.raises(InputError, match="cannot be had"):
        fitted.transform(FRAME.assign(remark="it rains"))


def test_a_table_without_text_needs_no_model(offline):
    assert settle_encoder(TableEncoder({"age": {"kind": "number"}}), AUTO) == ({}, "")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "is no folder"),
        (lambda folder: (folder / "model.onnx").unlink(), "needs the files"),
        (lambda folder: (folder / "tokenizer.json").write_text("{"), "cannot be opened"),
    ],
)
def test_a_wrong_folder_is_an_error(folder, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message):
        new_encoder(OWN, AUTO | {"model": str(folder)}, 0).fit(FRAME)


def test_only_the_model_is_fetched_once_and_with_progress(model, tmp_path):
    files, requests = ["tokenizer.json", "onnx/model.onnx"], []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            file = self.path.partition("/resolve/main/")[2]
            listing = {"id": "a/b", "siblings": [{"rfilename": f} for f in [*files, "other.bin"]]}
            body = (model.folder / file).read_bytes() if file else json.dumps(listing).encode()
            self.send_response(200)
            headers = {"ETag": len(body), "Content-Length": len(body), "X-Repo-Commit": "1" * 40}
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    code = """
import os
from ssl_exp.encoding import embedding, progress, text_model
before = dict(os.environ)
with progress.reported_to(lambda what, done, total: done == total and print(what, done)):
    model = text_model.find_model("a/b")
    embedding.embed(["a secret"], model.name, model.digest)
print(text_model.find_model("a/b").name, os.environ == before)
"""
    home = tmp_path / "home"
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        places = {"HOME": home, "XDG_CACHE_HOME": home, "HF_HUB_CACHE": tmp_path / "hub"}
        places |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"}
        environment = os.environ | {name: str(place) for name, place in places.items()}
        printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
        server.shutdown()
    sizes = [f"Downloading the text model {(model.folder / file).stat().st_size}" for file in files]
    assert printed.splitlines() == [*sizes, "Embedding texts 1", f"a/b@{'1' * 40} True"]
    fetched = [f"/a/b/resolve/main/{file}" for file in files for _ in ("HEAD", "GET")]
    assert requests == ["/api/models/a/b/revision/main", *fetched]
    assert not list(home.rglob("deviceid")), "ONNX Runtime's telemetry is on"


def test_a_hub_that_never_answers_is_asked_once(tmp_path):
    code = (
        "from ssl_exp.encoding.text_model import *\n"
        "try: find_model(DEFAULT_MODEL)\n"
        "except ModelUnavailable as error: print(error)"
    )
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "NO_PROXY": "127.0.0.1",
        }
        hub |= {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_ETAG_TIMEOUT": "1"}
        printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | hub)
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
    assert b"cannot be had (timed out)" in printed


def test_a_run_without_the_model_is_stored_as_a_words_run(workdir, embedded, request):
    kinds = [("rain", "snow", "fog", "wind"), ("goal", "match", "team", "coach")]
    rows = [
        (f"we saw some {w} on day {n}", str(k)) for n in range(5) for k in (0, 1) for w in kinds[k]
    ]
    table = pd.DataFrame(rows, columns=["text", "topic"])
    settings = ("dataset.target=topic", "fraction=0.5", "ssl_method=none", "workers=1")
    embedding_runs = ssl_exp.run(*settings, "seed=0,1", "encoder=auto,words", table=table)
    assert sorted(embedded) == sorted(table["text"])
    assert set(embedding_runs["encoder.model"].dropna()) == {DEFAULT_MODEL}
    request.getfixturevalue("offline")
    later = ssl_exp.run(*settings, "seed=0,1", table=table)
    assert set(later["run_id"]) == set(embedding_runs.query("encoder == 'words'")["run_id"])

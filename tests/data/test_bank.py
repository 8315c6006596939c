import functools
import hashlib
import http.server
import io
import socket
import threading
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler

from ssl_exp.data.bank import ARCHIVE, TABLE, load_bank
from ssl_exp.errors import InputError

CSV = b"age;job;month;day_of_week;loan;y\n30;a;b;c;no;no\n40;a;b;c;yes;yes\n50;a;b;c;unknown;no\n"
SHA256 = hashlib.sha256(CSV).hexdigest()


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_EXP_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def publish(tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()

        def put(content):
            (tmp_path / "bank.zip").write_bytes(content)
            return f"http://127.0.0.1:{server.server_port}/bank.zip"

        yield put
        server.shutdown()


def test_a_download_is_cached(cache, publish):
    url = publish(zipped(ARCHIVE, zipped(TABLE, CSV)))
    table = load_bank(url=url, sha256=SHA256)
    assert table.features.to_dict("list") == {"age": [30, 40], "loan": ["no", "yes"]}
    assert table.codes.tolist() == [0, 1]
    assert [path.name for path in cache.iterdir()] == [ARCHIVE]
    assert load_bank(url=publish(b"gone"), sha256=SHA256).key == table.key


@pytest.mark.parametrize(
    ("content", "cause"),
    [(zipped(TABLE, CSV + b"1"), "checksum"), (zipped(TABLE, CSV)[:60], "not a zip")],
    ids=["changed", "cut short"],
)
def test_a_damaged_download_is_not_kept(cache, publish, content, cause):
    with pytest.raises(InputError, match=cause):
        load_bank(url=publish(content), sha256=SHA256)
    assert not cache.exists()


def test_offline_it_says_which_file_to_put_where(cache):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        with pytest.raises(InputError) as error:
            load_bank(url=f"http://127.0.0.1:{refusing.getsockname()[1]}/bank.zip")
    assert str(cache / ARCHIVE) in str(error.value)


def test_a_damaged_cached_file_is_named(cache):
    cache.mkdir()
    (cache / ARCHIVE).write_bytes(b"nonsense")
    with pytest.raises(InputError, match=f"{ARCHIVE} is damaged"):
        load_bank()


def test_the_real_table_has_the_published_shape(data_file):
    data_file(ARCHIVE)
    table = load_bank()
    X = table.encoder.fit_transform(table.features)
    assert X.shape == (30_488, 24)
    assert table.codes.mean() == pytest.approx(0.1266, abs=1e-4)
    expected = MinMaxScaler().fit_transform(pd.get_dummies(table.features, drop_first=True))
    np.testing.assert_allclose(X, expected, atol=1e-12)
    assert "duration" not in load_bank(drop=["duration"]).features


def test_an_archive_that_is_damaged_inside_is_named(cache):
    cache.mkdir()
    with zipfile.ZipFile(cache / ARCHIVE, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(TABLE, CSV * 50)
    content = bytearray((cache / ARCHIVE).read_bytes())
    content[30 + len(TABLE)] = 0xFF
    (cache / ARCHIVE).write_bytes(content)
    with pytest.raises(InputError, match=r"is damaged.*Delete it"):
        load_bank(url="file:///absent", sha256=SHA256)

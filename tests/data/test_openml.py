"""`dataset=openml` against a local server that answers as OpenML does."""

import hashlib
import http.server
import json
import threading

import pytest
from sklearn.datasets import _openml

import ssl_exp
from ssl_exp.data.openml import load_openml
from ssl_exp.errors import InputError

HEAD = "@relation toy\n@attribute x numeric\n@attribute code {}\n@attribute y {{no,yes}}\n@data\n"
LABELS = ["no", "no", "yes"] * 20
DENSE = HEAD.format("{1,2}") + "".join(
    f"{row / 100 + (y == 'yes')},{1 + row % 2},{y if row else '?'}\n"
    for row, y in enumerate(LABELS)
)
SPARSE = HEAD.format("numeric") + "{0 2,2 yes}\n{1 3,2 no}\n{0 1,2 no}\n"


def pages(address, number, text, form):
    types = {"x": "numeric", "code": "numeric" if text is SPARSE else "nominal", "y": "nominal"}
    usual = {"is_ignore": "false", "is_row_identifier": "false", "number_of_missing_values": "0"}
    features = [
        {"index": str(at), "name": name, "data_type": kind, "is_target": str(name == "y").lower()}
        | usual
        for at, (name, kind) in enumerate(types.items())
    ]
    description = {
        "id": number,
        "name": "toy",
        "status": "active",
        "description": "",
        "format": form,
    }
    description |= {
        "url": f"{address}/arff/{number}",
        "md5_checksum": hashlib.md5(text.encode()).hexdigest(),
    }
    return {
        f"/_DATA_INFO/{number}": json.dumps({"data_set_description": description}),
        f"/_DATA_FEATURES/{number}": json.dumps({"data_features": {"feature": features}}),
        f"/_DATA_QUALITIES/{number}": json.dumps({"data_qualities": {"quality": []}}),
        f"/arff/{number}": text,
    }


@pytest.fixture(autouse=True)
def served(tmp_path, monkeypatch):
    content = {}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in content else 412)
            self.end_headers()
            self.wfile.write(content.get(self.path, "").encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        content |= pages(address, 1, DENSE, "ARFF") | pages(address, 2, SPARSE, "Sparse_ARFF")
        for name in ("_SEARCH_NAME", "_DATA_INFO", "_DATA_FEATURES", "_DATA_QUALITIES"):
            monkeypatch.setattr(_openml, name, f"{address}/{name}/{{}}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("SSL_EXP_DATA", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield content
        server.shutdown()


def test_a_data_set_is_read_as_declared_and_downloaded_once(served):
    table = load_openml(1)
    assert table.classes == ("no", "yes")
    assert list(table.codes) == [-1, 0, 1] + [0, 0, 1] * 19
    assert list(table.features["x"][:3]) == [0, 0.01, 1.02]
    assert table.encoder.readings["code"] == {"kind": "category"}
    served.clear()
    assert load_openml(1).key == table.key


def test_another_column_can_be_the_target():
    table = load_openml(1, target="code", drop="y")
    assert (table.classes, list(table.features)) == (("1", "2"), ["x"])


def test_a_sparse_data_set_stays_sparse():
    table = load_openml(2)
    assert table.features.toarray().tolist() == [[2, 0], [0, 3], [1, 0]]
    assert (table.classes, list(table.codes)) == (("no", "yes"), [1, 0, 0])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"id": None}, "dataset.id=31"),
        ({"id": "iris"}, "dataset.id must be a whole number"),
        ({"id": 3}, "data set 3.*not found"),
        ({"id": 1, "target": "z"}, "no column 'z'"),
    ],
)
@pytest.mark.filterwarnings("ignore:Invalid cache")
def test_refusals(settings, message):
    with pytest.raises(InputError, match=message):
        load_openml(**settings)


def test_it_runs_with_the_keys_of_any_data_set(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = ("dataset=openml", "dataset.id=1", "dataset.test_share=0.5", "fraction=0.5")
    (run,) = ssl_exp.run(*keys, "ssl_method=none", "query=none").to_dict("records")
    assert (run["status"], run["test_f1"]) == ("FINISHED", 1)

import io
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
import zipfile
from dataclasses import replace
from pathlib import Path

import mlflow.pyfunc
import numpy as np
import pandas as pd
import psutil
import pytest
import yaml
from sklearn.linear_model import LogisticRegression

from ssl_exp.data.file import load_file
from ssl_exp.data.table import fit_encoder
from ssl_exp.errors import InputError
from ssl_exp.io.sheet import Form
from ssl_exp.learning.classify import classify
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.predictor import Predictor
from ssl_exp.tracking import format_2
from ssl_exp.tracking.model import model_files
from ssl_exp.tracking.model_source import fetch_predictor
from ssl_exp.tracking.store import write_files

ROOT = Path(__file__).parents[2]
CLIENTS, NEW = (ROOT / "docs" / "sample" / name for name in ("clients.csv", "new_clients.csv"))


class Homemade(LogisticRegression):
    pass


class Unsavable:
    def __getstate__(self):
        raise TypeError("it holds a connection")


def save_predictor(folder, predictor):
    write_files(folder, files := model_files(predictor))
    return bool(files)


def options(group):
    return [path.stem for path in sorted(ROOT.glob(f"conf/{group}/*.yaml")) if path.stem != "none"]


def names_by_path(folder):
    """Our classes that no `saved.py` declares. A model that names one breaks when it moves."""
    with zipfile.ZipFile(folder / "data" / "predictor.zip") as archive:
        names = json.loads(archive.read("objects.json"))["names"]
    return [name for name in names if name.startswith("ssl_exp.")]


def trained(path=CLIENTS, target="subscribed", option="logreg"):
    table = load_file(path, target)
    encoder, train = fit_encoder(table, np.arange(len(table.codes)), {})
    settings = yaml.safe_load((ROOT / "conf" / "classifier" / f"{option}.yaml").read_text())
    settings = {k: v for k, v in settings.items() if k != "search" and "${" not in str(v)}
    labels = Labels(table.codes, np.zeros(len(table.codes), bool), len(table.classes))
    return Predictor(encoder, classify(train, labels, None, settings, 0).estimator, table.classes)


def assert_same(answers, expected):
    assert list(answers["predicted_label"]) == list(expected["predicted_label"])
    np.testing.assert_allclose(answers["confidence"], expected["confidence"])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder, predictor = tmp_path_factory.mktemp("saved") / "model", trained()
    assert save_predictor(folder, predictor)
    return folder, predictor.predict(predictor.read(NEW, Form())[1])


def test_pyfunc_takes_raw_frames(saved):
    folder, expected = saved
    loaded = mlflow.pyfunc.load_model(str(folder))
    parsed = pd.read_csv(NEW)
    for raw in (parsed, parsed.iloc[:, ::-1], pd.read_csv(NEW, dtype=str, keep_default_na=False)):
        assert_same(loaded.predict(raw), expected)
    assert loaded.predict(parsed.assign(job="astronaut", age=None)).notna().all(axis=None)
    with pytest.raises(mlflow.MlflowException, match=r"missing inputs \['age'\]"):
        loaded.predict(parsed.drop(columns="age"))


def test_the_server_gives_the_same_answers(saved):
    folder, expected = saved
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["models", "serve", "-m", folder, "--env-manager", "local", "-p", str(port)]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    server = psutil.Popen(
        [sys.executable, "-m", "mlflow", *command], env=os.environ | {"PATH": path}
    )
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(body, kind):
        address = f"http://127.0.0.1:{port}/invocations"
        with opener.open(urllib.request.Request(address, body, {"Content-Type": kind})) as reply:
            return pd.DataFrame(json.load(reply)["predictions"])

    try:
        deadline = time.monotonic() + 180
        while server.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        records = json.loads(pd.read_csv(NEW).to_json(orient="records"))
        body = json.dumps({"dataframe_records": records}).encode()
        assert_same(ask(body, "application/json"), expected)
        assert_same(ask(NEW.read_bytes(), "text/csv"), expected)
    finally:
        for process in (*server.children(recursive=True), server):
            process.kill()
        server.wait()


def test_the_model_runs_from_its_own_copy_on_its_pinned_requirements(saved, tmp_path):
    folder, expected = saved
    script = f"""
import site, sys
sys.path += {[p for p in sys.path if p.endswith("site-packages")]!r}
sys.path.append({str(folder / "code")!r})
sys.modules.update(dict.fromkeys("hydra optuna rich chardet clevercsv filelock skops".split()))
import pandas, ssl_exp_model, ssl_exp
assert "ssl_exp.zip" in ssl_exp.__file__
model = ssl_exp_model._load_pyfunc({str(folder / "data" / "predictor.zip")!r})
print(model.predict(pandas.read_csv({str(NEW)!r})).to_csv())
"""
    done = subprocess.run([sys.executable, "-IS", "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert_same(pd.read_csv(io.StringIO(done.stdout)), expected)
    assert f"pandas=={pd.__version__}" in (folder / "requirements.txt").read_text().split()


@pytest.mark.parametrize("option", options("classifier"))
def test_every_classifier_is_opened_without_pickle(tmp_path, monkeypatch, option):
    predictor, raw = trained(option=option), pd.read_csv(NEW)
    assert save_predictor(tmp_path / "model", predictor)
    for name in ("load", "loads"):
        monkeypatch.delattr(f"pickle.{name}")
    assert_same(fetch_predictor(str(tmp_path / "model"), {}).predict(raw), predictor.predict(raw))
    assert not names_by_path(tmp_path / "model")


@pytest.mark.parametrize("option", options("ssl_method"))
def test_every_method_is_saved_as_its_own_classifier(tmp_path, result_of, table, option):
    result = result_of(f"ssl_method={option} classifier=none")
    predictor = Predictor(result.encoder, result.fitted.estimator, table.classes)
    assert save_predictor(tmp_path, predictor)
    rows = table.features.head(30)
    assert_same(fetch_predictor(str(tmp_path), {}).predict(rows), predictor.predict(rows))
    assert not names_by_path(tmp_path)


@pytest.mark.parametrize("damage", [lambda content: content[:-50], lambda content: b""])
def test_a_damaged_model_says_so(tmp_path, damage):
    save_predictor(tmp_path, trained())
    data = tmp_path / "data" / "predictor.zip"
    data.write_bytes(damage(data.read_bytes()))
    with pytest.raises(InputError, match="damaged"):
        fetch_predictor(str(tmp_path), {})


def test_columns_by_position_move_up_when_the_target_is_left_out(tmp_path):
    clients = pd.read_csv(CLIENTS).iloc[:, ::-1]
    clients.to_csv(tmp_path / "bare.csv", header=False, index=False)
    clients.iloc[:, 1:].to_csv(tmp_path / "new.csv", header=False, index=False)
    predictor = trained(tmp_path / "bare.csv", 0)
    save_predictor(tmp_path / "model", predictor)
    loaded = mlflow.pyfunc.load_model(str(tmp_path / "model"))
    expected = predictor.predict(load_file(tmp_path / "bare.csv", 0).features)
    for name in ("bare.csv", "new.csv"):
        assert_same(loaded.predict(pd.read_csv(tmp_path / name, header=None)), expected)
        assert_same(predictor.predict(predictor.read(tmp_path / name, Form())[1]), expected)


def test_a_header_with_spaces_is_known_as_pandas_reads_it(tmp_path):
    (tmp_path / "padded.csv").write_text(CLIENTS.read_text().replace(",", ", "))
    predictor = trained(tmp_path / "padded.csv")
    save_predictor(tmp_path / "model", predictor)
    loaded = mlflow.pyfunc.load_model(str(tmp_path / "model"))
    expected = predictor.predict(pd.read_csv(CLIENTS))
    for path in (tmp_path / "padded.csv", CLIENTS):
        assert_same(loaded.predict(pd.read_csv(path)), expected)


def test_a_libsvm_model_takes_narrower_and_wider_rows(tmp_path):
    (tmp_path / "old").write_text("+1 1:1\n-1 3:1\n+1 1:1 2:1\n-1 2:1 3:1\n")
    (tmp_path / "new").write_text("1:1\n3:1 9:1\n")
    predictor = trained(tmp_path / "old", None)
    save_predictor(tmp_path / "model", predictor)
    loaded, rows = (
        mlflow.pyfunc.load_model(str(tmp_path / "model")),
        predictor.read(tmp_path / "new", Form())[1],
    )
    assert list(loaded.predict(rows)["predicted_label"]) == ["+1", "-1"]
    assert list(loaded.predict(rows[:1, :1])["predicted_label"]) == ["+1"]


def test_foreign_code_is_opened_only_if_the_user_names_it(tmp_path, monkeypatch):
    predictor = trained()
    predictor.classifier.__class__ = Homemade
    save_predictor(tmp_path / "model", predictor)
    with pytest.raises(InputError, match=r"SSL_EXP_TRUSTED_TYPES=.*Homemade"):
        fetch_predictor(str(tmp_path / "model"), {})
    monkeypatch.setenv("SSL_EXP_TRUSTED_TYPES", f"{Homemade.__module__}.Homemade")
    assert type(fetch_predictor(str(tmp_path / "model"), {}).classifier) is Homemade


def test_a_classifier_that_cannot_be_saved_gives_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="No model is stored"):
        assert not save_predictor(tmp_path / "m", replace(trained(), classifier=Unsavable()))


def test_a_model_of_a_later_format_says_so(saved, monkeypatch):
    monkeypatch.setattr(format_2, "FORMAT", 1)
    with pytest.raises(InputError, match="needs ssl_exp"):
        fetch_predictor(str(saved[0]), {})


@pytest.mark.parametrize("option", ["auto", "svm"])
def test_a_model_of_free_text_opens(tmp_path, option):
    words = ["win a free prize now call today", "see you at lunch if that suits"]
    raw = pd.DataFrame({"note": [f"{words[n % 2]} w{n}" for n in range(60)], "y": list("ab") * 30})
    raw.to_csv(tmp_path / "t.csv", index=False)
    predictor = trained(tmp_path / "t.csv", "y", option)
    assert save_predictor(tmp_path / "model", predictor)
    answers = fetch_predictor(str(tmp_path / "model"), {}).predict(raw)
    assert list(answers["predicted_label"]) == list(raw["y"])


def test_durations_and_numbers_as_names_give_the_same_answers_from_a_frame(tmp_path):
    seconds = np.random.default_rng(0).integers(1, 900, 80)
    raw = pd.DataFrame({"took": pd.to_timedelta(seconds, "s"), "2023": seconds % 7})
    raw.assign(y=seconds > 400).to_parquet(tmp_path / "t.parquet")
    predictor = trained(tmp_path / "t.parquet", "y")
    save_predictor(tmp_path / "model", predictor)
    model = mlflow.pyfunc.load_model(str(tmp_path / "model"))
    expected = predictor.predict(load_file(tmp_path / "t.parquet", "y").features)
    assert expected["predicted_label"].nunique() == 2
    assert_same(model.predict(raw.rename(columns={"2023": 2023})), expected)

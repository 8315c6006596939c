import socket
import subprocess

import pandas as pd
import pytest

import ssl_exp
from ssl_exp.errors import InputError
from ssl_exp.sweep import executors


@pytest.fixture
def cluster(serve, start, tmp_path_factory):
    """A scheduler and two workers on loopback, in a folder that has none of the driver's files."""
    remote = tmp_path_factory.mktemp("remote")
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    address = (
        f"tcp://127.0.0.1:{serve('dask', 'scheduler', '--port', '{port}', *local, cwd=remote)}"
    )
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    worker = ["dask", "worker", address, "--nthreads", "1", "--no-nanny", *local]
    return address, remote, [start(*worker, cwd=remote, **quiet) for _ in range(2)]


def test_a_cluster_gives_the_same_numbers_and_touches_no_disk(workdir, cluster, logged):
    address, remote, _ = cluster
    rows = "".join(f"{n % 7 + n % 2 * 3},{n % 5},{'ab'[n % 2]}\n" for n in range(200))
    (workdir / "t.csv").write_text("u,v,y\n" + rows)
    table = ["dataset=file", "dataset.path=t.csv", "dataset.target=y", "tune=c", "tune.trials=2"]
    there = ssl_exp.run(*table, "seed=range(4)", f"scheduler={address}")
    assert there["status"].tolist() == ["FINISHED"] * 4
    assert len(list((workdir / "mlruns/studies").glob("*.log"))) == 8
    here = ssl_exp.run(*table, "seed=range(4)", "tracking.uri=other/mlflow.db")
    varying = ["run_id", "seconds"]
    pd.testing.assert_frame_equal(
        there.drop(columns=varying), here.drop(columns=varying), check_exact=True
    )

    search = ["hydra/sweeper=optuna", "hydra.sweeper.n_trials=2", "classifier.C=1,2"]
    (run_id,) = ssl_exp.run(*search, f"scheduler={address}")["run_id"]
    assert len(logged(kind="search")) == 1
    assert (workdir / "mlruns/artifacts" / run_id / "artifacts/model/MLmodel").exists()
    assert not list(remote.iterdir())


def test_a_killed_dask_worker_costs_a_retry(workdir, cluster, moody, command, logged):
    address, remote, workers = cluster
    (remote / "moody.py").write_text((workdir / "moody.py").read_text())
    (remote / "die-once-2").touch()
    done = command(*moody, "seed=range(6)", f"scheduler={address}")
    assert done.returncode == 0, done.stderr
    assert [run.info.status for run in logged()] == ["FINISHED"] * 6
    assert sum(worker.poll() is not None for worker in workers) == 1

    (remote / "moody.py").write_text((workdir / "moody.py").read_text() + "OTHER = True\n")
    assert "code differs" in command(*moody, "seed=6,7", f"scheduler={address}").stderr


def test_a_sweep_goes_on_when_its_only_worker_is_restarted(
    workdir, cluster, moody, start, eventually, logged
):
    address, remote, (first, second) = cluster
    second.kill()
    (remote / "moody.py").write_text((workdir / "moody.py").read_text())
    (remote / "die-once-1").touch()
    sweep = start("ssl_exp", *moody, "seed=range(3)", f"scheduler={address}")
    eventually(lambda: first.poll() is not None)
    start(*first.args[2:], cwd=remote, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    out, errors = sweep.communicate(timeout=90)
    assert (sweep.returncode, errors) == (0, "")
    assert "A worker died" in out
    assert [run.info.status for run in logged()] == ["FINISHED"] * 3


def test_a_scheduler_that_does_not_answer_is_named(workdir, monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.3)
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            ssl_exp.run(f"scheduler=tcp://127.0.0.1:{refusing.getsockname()[1]}")

import os
import resource
import shutil
import signal
import sqlite3
from contextlib import closing

import psutil
import pytest


def statuses(logged):
    return sorted((int(run.data.params["seed"]), run.info.status) for run in logged())


def all_finished(count):
    return [(seed, "FINISHED") for seed in range(count)]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(("how", "workers"), [("ctrl-c", 1), ("ctrl-c", 2), ("kill", 2)])
def test_a_stopped_sweep_leaves_nothing_behind_and_resumes(
    workdir, moody, start, command, logged, eventually, how, workers
):
    (workdir / "hang-1").touch()
    sweep = [*moody, "seed=range(4)", f"workers={workers}"]
    process = start("ssl_exp", *sweep, start_new_session=True)
    eventually(lambda: (workdir / "hanging").exists() and logged())
    children = psutil.Process(process.pid).children(recursive=True)
    listening = [c for p in children for c in p.net_connections() if c.status == psutil.CONN_LISTEN]
    assert not listening

    if how == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.kill()
    _, err = process.communicate(timeout=60)
    eventually(lambda: all(map(is_gone, children)))
    assert process.returncode != 0
    assert "Traceback" not in err
    before = {run.info.run_id for run in logged()}

    (workdir / "hang-1").unlink()
    assert command(*moody, "seed=range(4)").returncode == 0
    assert statuses(logged) == all_finished(4)
    assert before < {run.info.run_id for run in logged()}


def test_a_failed_run_is_logged_the_others_go_on_and_it_is_retried(workdir, moody, command, logged):
    (workdir / "fail-1").touch()
    done = command(*moody, "seed=range(3)")
    assert done.returncode == 1
    assert "seed 1: RuntimeError: [bold]not today" in done.stderr
    assert statuses(logged) == [(0, "FINISHED"), (1, "FAILED"), (2, "FINISHED")]
    assert [run.data.tags.get("ssl_exp.error") for run in logged()].count(
        "RuntimeError: [bold]not today"
    ) == 1

    (workdir / "fail-1").unlink()
    assert command(*moody, "seed=range(3)").returncode == 0
    assert statuses(logged) == sorted([*all_finished(3), (1, "FAILED")])


def test_a_killed_worker_costs_a_retry_and_a_run_that_kills_each_one_fails(
    workdir, moody, command, logged
):
    (workdir / "die-once-0").touch()
    (workdir / "die-3").touch()
    done = command(*moody, "seed=range(4)", "workers=2")
    assert statuses(logged) == [*all_finished(3), (3, "FAILED")]
    assert "worker died 3 times" in done.stderr


def test_a_full_disk_gives_a_clear_error_and_leaves_the_store_whole(workdir, command, logged):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    sweep = ["-m", "ssl_method=none", "seed=range(12)"]
    done = command(*sweep, preexec_fn=limit_files)
    assert done.returncode != 0
    assert "disk" in done.stderr
    assert "Traceback" not in done.stderr
    with closing(sqlite3.connect(workdir / "mlruns/mlflow.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert 0 < len(logged()) < 12
    assert command(*sweep).returncode == 0
    assert statuses(logged) == all_finished(12)


def test_four_commands_start_together_on_a_new_store(workdir, start, logged):
    shutil.rmtree(workdir / "mlruns")
    processes = [start("ssl_exp", "-m", f"seed=range({n},{n + 3})") for n in range(4)]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [
        ("", 0)
    ] * 4
    assert statuses(logged) == all_finished(6)

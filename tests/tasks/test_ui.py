import os
import re
import shutil
import signal
import subprocess

import pandas as pd
import psutil
import pytest

import ssl_exp
from ssl_exp.errors import InputError
from ssl_exp.tasks.ui import columns_for

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
]


@pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")
def test_the_printed_link_shows_the_runs_in_a_browser(workdir, start, eventually):
    runs = ssl_exp.run("ssl_method=l2tsvm,labelprop", "tracking.experiment=not the default")
    ssl_exp.run("ssl_method=l2tsvm", "tracking.experiment=not the default")
    ui = start("ssl_exp", "task=ui", stderr=subprocess.DEVNULL)
    link = next(found[0] for line in ui.stdout if (found := re.search(r"http://\S+", line)))
    servers = psutil.Process(ui.pid).children(recursive=True)
    listening = [c for p in servers for c in p.net_connections() if c.status == psutil.CONN_LISTEN]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}

    browser = [CHROMIUM, *QUIET, f"--user-data-dir={workdir / 'browser'}", "--window-size=2400,900"]
    browser += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    browser += ["--no-sandbox"] * (os.geteuid() == 0)
    page = subprocess.run(
        [*browser, "--virtual-time-budget=20000", "--dump-dom", link],
        capture_output=True,
        text=True,
        timeout=200,
    ).stdout
    assert "digits | l2tsvm &gt; svm" in page
    assert "digits | labelprop &gt; svm" in page
    for column in ("ssl_method", "n_labeled", "test_score", "baseline_score", "gain_score"):
        assert re.search(f'col-id="[^"]*{column}', page)
    for cell in (str(runs["gain_score"][0])[:6], ">digits (", "ssl-exp task=run", "l2tsvm-svm"):
        assert cell in page

    ui.send_signal(signal.SIGINT)
    assert ui.wait(60) == 0
    eventually(
        lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in servers)
    )


def test_f1_has_a_column_only_where_a_run_has_no_other_score():
    runs = pd.DataFrame({"metrics.gain_f1": [0.1, 0.2], "metrics.gain_score": [0.1, None]})
    assert columns_for(runs) == ["metrics.gain_score", "metrics.gain_f1"]
    assert columns_for(runs.head(1)) == ["metrics.gain_score"]


def test_an_experiment_that_is_asked_for_by_name_must_exist(workdir):
    with pytest.raises(InputError, match="no experiment 'typo'"):
        ssl_exp.run("task=ui", "tracking.experiment=typo")

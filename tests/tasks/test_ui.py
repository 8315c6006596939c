import os
import re
import shutil
import signal
import subprocess

import psutil
import pytest

import ssl_exp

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
    ssl_exp.run("ssl_method=l2tsvm,labelprop")
    ui = start("ssl_exp", "task=ui", stderr=subprocess.DEVNULL)
    link = next(found[0] for line in ui.stdout if (found := re.search(r"http://\S+", line)))
    servers = psutil.Process(ui.pid).children(recursive=True)
    listening = [c for p in servers for c in p.net_connections() if c.status == psutil.CONN_LISTEN]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}

    browser = [CHROMIUM, *QUIET, f"--user-data-dir={workdir / 'browser'}", "--window-size=1600,900"]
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

    ui.send_signal(signal.SIGINT)
    assert ui.wait(60) == 0
    eventually(
        lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in servers)
    )

"""task=annotate in Chromium: the wait for the first row, and from a key to the next row.

These are wall times, so they need an idle machine.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import psutil

from benchmarks.harness import ROOT, Row
from benchmarks.labeling import write_table
from ssl_exp.config.arguments import request_of
from ssl_exp.labeling.answers import Answer
from ssl_exp.labeling.folder import Folder
from ssl_exp.labeling.session import Session, read_table
from ssl_exp.labeling.table_rows import Question

N_KEYS, SECONDS_PER_ROW, EARLIER_ANSWERS = 100, 0.15, 5_000
#: From the key's own time stamp to the frame after the one that has the next row.
STOPWATCH = """() => {
  let pressed;
  window.waits = [];
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => {
    const isLearning = Boolean(document.querySelector(".activity.busy"));
    waits.push([performance.now() - pressed, isLearning]);
  }))).observe(document.getElementById("card"), { childList: true });
  window.confirmations = [];
  new MutationObserver(() => {
    if (document.querySelector(".saved")) confirmations.push(performance.now() - pressed);
  }).observe(document.getElementById("receipt"), { childList: true });
}"""


class Start(NamedTuple):
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:.1f} s ({self.cpu:.1f} s of the server's CPU time)"


def write_texts(path: Path, n_rows: int) -> None:
    """Made-up sentences of twelve words, 200 of them labeled."""
    words = "my card was lost late twice declined abroad please refund the fee for a new transfer"
    drawn = np.random.default_rng(0).choice(words.split(), (n_rows, 12))
    labels = pd.Series(np.where((drawn == "refund").any(axis=1), "yes", "no")[:200])
    pd.DataFrame({"text": map(" ".join, drawn)}).assign(y=labels).to_csv(path, index=False)


def answer_earlier(folder: Path, count: int) -> None:
    config = request_of(["task=label", "dataset.target=y"]).single()
    config["dataset"]["path"] = str(folder / "table.csv")
    session = Session(read_table(config), config)
    rows = range(len(session.rows) - count, len(session.rows))
    session.answers.add(Answer(Question(row, "strategy"), ("no", "yes")[row % 2]) for row in rows)
    Folder(folder / "out", session).store_answers()


@contextmanager
def opened(browser: Any, folder: Path) -> Iterator[tuple[Any, Start]]:
    """The page with its first row, and what the command took until then."""
    settings = ["dataset.path=table.csv", "dataset.target=y", "output=out", "browser=false"]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "SSL_EXP_CACHE": str(folder / "cache")}
    page, start = browser.new_page(), time.perf_counter()
    page.set_default_timeout(600_000)
    command = [sys.executable, "-m", "ssl_exp", "task=annotate", *settings]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, cwd=folder, env=environment, **options) as process:
        try:
            page.goto(next(m[0] for line in process.stdout if (m := re.search(r"http:\S+", line))))
            page.wait_for_selector("#card[data-row]")
            took = Start(
                time.perf_counter() - start, sum(psutil.Process(process.pid).cpu_times()[:2])
            )
            page.evaluate(STOPWATCH)
            yield page, took
        finally:
            page.close()
            process.terminate()
            process.communicate()


def first_row(what: str, took: Start, note: str = "") -> Row:
    return Row(f"first row, {what}", "", f"{took}{note}", "within 5 s", took.wall < 5)


def next_row(what: str, page: Any) -> Row:
    page.evaluate("waits.length = confirmations.length = 0")
    for count in range(1, N_KEYS + 1):
        page.keyboard.press("112"[count % 3])
        time.sleep(SECONDS_PER_ROW)
        page.wait_for_function(f"() => waits.length + confirmations.length === {2 * count}")
    waits, is_learning = np.array(page.evaluate("waits")).T
    median, high = np.percentile(waits, [50, 95])
    measured = (
        f"{high:.0f} ms at the 95th percentile (median {median:.0f}, most {waits.max():.0f}); "
        f"confirmed as saved in {np.percentile(page.evaluate('confirmations'), 95):.0f} ms; "
        f"{is_learning.mean():.0%} of {N_KEYS} keys with the model at work"
    )
    return Row(f"key to next row, {what}", "", measured, "under 100 ms", high < 100)


def measure() -> Iterator[Row]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as name:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        small, texts, late, large = folders = [Path(name) / str(case) for case in range(4)]
        for folder in folders:
            folder.mkdir()

        write_table(small / "table.csv", 10_000)
        with opened(browser, small) as (page, took):
            yield first_row("10,000 rows of 30 columns", took)
            page.wait_for_selector("#findings section")
            yield next_row("10,000 rows", page)

        write_texts(texts / "table.csv", 10_000)
        with opened(browser, texts) as (page, took):
            shown = page.wait_for_selector(".activity:has-text('Embedding')").text_content()
            yield first_row("10,000 new texts", took, f"; then the page says {shown!r}")
            yield next_row("while texts are embedded", page)

        shutil.copy(small / "table.csv", late)
        answer_earlier(late, EARLIER_ANSWERS)
        with opened(browser, late) as (page, _):
            yield next_row(f"after {EARLIER_ANSWERS:,} answers", page)

        write_table(large / "table.csv", 300_000)
        with opened(browser, large) as (page, took):
            yield Row("first row, 300,000 rows of 30 columns", "", str(took))
            yield next_row("300,000 rows, from the first row", page)
            page.wait_for_selector("#findings section")
            yield next_row("300,000 rows, after the first estimate", page)

"""The manual is true: its examples run, its links lead somewhere, and it lists every setting.

A page's `sh` and `python` blocks run in order, in a folder of their own that has docs/sample. A
block whose first line is a comment with a file's name is written to that file instead.
"""

import gc
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest
import yaml

from ssl_exp.__main__ import main
from ssl_exp.config.arguments import read_command_line
from ssl_exp.data.bank import ARCHIVE

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL, ROOT / "mlruns/README.md"]
FENCE = re.compile(r"^(?:<!-- needs: ([^\n]+) -->\n)?```(\w*)\n(.*?)^```$", re.M | re.S)
FILE_NAME = re.compile(r"# ([\w/]+\.(?:py|yaml))\n")
ENTRY_POINT = re.compile(r"(python -m ssl_exp|ssl-exp|scripts/run) ")
#: After `<!-- needs: ... -->` with one of these, a block is only parsed.
OUT_OF_REACH = {"a server", "a cluster", "a download", "public data", "minutes of CPU"}
#: A quick block that needs this runs on its own, if SSL_EXP_DATA has it.
BANK_DATA = "the bank data"


class Block(NamedTuple):
    needs: str
    language: str
    code: str


def blocks_of(page):
    return [Block(*found) for found in FENCE.findall(page.read_text(encoding="utf-8"))]


def prose_of(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def commands_of(block):
    lines = block.code.replace("\\\n", "").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def bash(script):
    return subprocess.run(["bash", "-euc", script], check=True, stdout=subprocess.PIPE).stdout


def arguments_of(command):
    """What the entry point is given once a real shell has read the quotes."""
    words = bash("printf '%s\\0' " + ENTRY_POINT.sub("", command, count=1))
    return os.fsdecode(words).split("\0")[:-1]


def stored_runs():
    """Each run's id and status, the latest last."""
    with closing(sqlite3.connect("mlruns/mlflow.db")) as database:
        return database.execute("SELECT run_uuid, status FROM runs ORDER BY end_time").fetchall()


def run_command(command):
    if ENTRY_POINT.match(command):
        with mock.patch.object(sys, "argv", ["ssl-exp", *arguments_of(command)]):
            assert main() == 0, command
    elif command.startswith(("scripts/", ".ci/")):  # these build an environment, or run this test
        assert os.access(ROOT / command.split()[0], os.X_OK), command
    else:
        bash(command)


def run_block(block, variables):
    if "RUN_ID" in block.code:
        block = block._replace(code=block.code.replace("RUN_ID", stored_runs()[-1][0]))
    if named := FILE_NAME.match(block.code):
        Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
        Path(named[1]).write_text(block.code, encoding="utf-8")
    elif block.language == "python":
        exec(block.code, variables)
    elif block.language == "sh":
        for command in commands_of(block):
            run_command(command)
    assert {status for _, status in stored_runs()} <= {"FINISHED"}, block.code


@pytest.fixture
def readers_folder(workdir):
    """Afterwards, what the entry point and the examples set for the whole process is undone."""
    shutil.copytree(ROOT / "docs/sample", "docs/sample")
    threshold, on_termination = gc.get_threshold(), signal.getsignal(signal.SIGTERM)
    with mock.patch.dict(os.environ):
        yield
        if mlflow := sys.modules.get("mlflow"):
            mlflow.set_tracking_uri(None)
    gc.set_threshold(*threshold)
    signal.signal(signal.SIGTERM, on_termination)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)], ids=name_of)
def test_the_examples_run(page, readers_folder):
    variables = {"__name__": "__main__"}
    for block in blocks_of(page):
        if not block.needs:
            run_block(block, variables)


@pytest.mark.parametrize(
    "block",
    [
        pytest.param(block, id=name_of(page))
        for page in PAGES
        for block in blocks_of(page)
        if block.needs == BANK_DATA
    ],
)
def test_the_examples_on_the_bank_data_run(block, data_file, readers_folder):
    data_file(ARCHIVE)
    run_block(block, {"__name__": "__main__"})


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_an_example_that_is_not_run_has_a_reason_and_parses(page):
    assert not re.search(r"^ *(```|<!-- needs)", prose_of(page), re.M), "a block was not found"
    for block in blocks_of(page):
        assert block.language in ("sh", "python") or FILE_NAME.match(block.code), block.code
        if block.needs in ("", BANK_DATA):
            continue
        assert block.needs in OUT_OF_REACH
        if block.language == "python":
            compile(block.code, page.name, "exec")
            continue
        subprocess.run(["bash", "-nc", block.code], check=True)
        for command in filter(ENTRY_POINT.match, commands_of(block)):
            assert read_command_line(arguments_of(command)).jobs


def anchors_of(page):
    """The headings, as GitHub names them."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """The file and the anchor of each link into the repository."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    assert not [
        f"{target.name}#{anchor}"
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]


def test_the_readme_leads_to_every_page():
    assert not set(MANUAL) - {target for target, _ in links_of(ROOT / "README.md")}


def settings_rows():
    """For each name in the first cell of a table's row in settings.md, all names in that row."""
    rows = {}
    for line in prose_of(ROOT / "docs/settings.md").splitlines():
        for key in re.findall(r"`(.+?)`", line.split("|")[1]) if line.startswith("|") else ():
            rows.setdefault(key, set()).update(re.findall(r"`(.+?)`", line))
    return rows


def test_the_settings_page_lists_every_option_of_every_group():
    rows, conf = settings_rows(), ROOT / "conf"
    options = [(file.parent.relative_to(conf), file.stem) for file in conf.glob("*/**/*.yaml")]
    assert options
    assert not [
        f"{group}={option}"
        for group, option in options
        if option not in rows.get(group.as_posix(), ())
    ]


def test_the_settings_page_lists_every_key_of_the_tasks_and_data_sets():
    def keys_of(pattern):
        files = (ROOT / "conf").glob(pattern)
        return {key for file in files for key in yaml.safe_load(file.read_text(encoding="utf-8"))}

    keys = (keys_of("config.yaml") | keys_of("task/*.yaml")) - {"defaults", "hydra", "tracking"}
    keys |= {f"dataset.{key}" for key in keys_of("dataset/*.yaml") - {"_target_", "hints"}}
    assert not (keys | {"tracking.uri", "tracking.experiment"}) - settings_rows().keys()

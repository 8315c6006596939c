import functools
import re
import shutil
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest

from ssl_exp.annotate.desk import Desk
from ssl_exp.annotate.ledger import Ledger
from ssl_exp.annotate.refits import Refits
from ssl_exp.annotate.server import listen, page_app, serving
from ssl_exp.config.arguments import request_of
from ssl_exp.labeling.folder import Folder
from ssl_exp.labeling.session import Session, read_table


@pytest.fixture(scope="session")
def truth():
    """400 made-up clients, about a third of whom leave."""
    generator = np.random.default_rng(0)
    calls, years, noise = generator.normal(size=(3, 400)).round(3)
    leaves = np.where(calls - years + 0.3 * noise > 0.6, "yes", "no")
    return pd.DataFrame({"other": noise[::-1], "calls": calls, "years": years, "leaves": leaves})


@pytest.fixture
def clients(truth):
    """The first 40 have their label."""
    return truth.assign(leaves=truth["leaves"].where(truth.index < 40))


@functools.cache
def config_of(*overrides):
    return request_of(["task=annotate", *overrides]).single()


@pytest.fixture
def open_desk(tmp_path):
    """A desk on the folder `out`, at which nothing learns. Opening one closes the last."""
    with ExitStack() as stack:

        def opened(table, *overrides, **options):
            stack.close()
            table.to_csv(path := tmp_path / "table.csv", index=False)
            config = config_of(f"dataset.target={table.columns[-1]}", *overrides)
            config = config | {"dataset": config["dataset"] | {"path": str(path)}}
            session = Session(read_table(config), config)
            folder = stack.enter_context(Folder(tmp_path / "out", session))
            folder.collect()
            return Desk(Ledger(folder, print), **options)

        yield opened


@pytest.fixture
def link_to(open_desk):
    """Serve a desk on loopback."""
    with ExitStack() as stack:

        def served(desk):
            app = page_app(desk, Refits(desk, None, None, print))
            return stack.enter_context(serving(app, stack.enter_context(listen(None))))

        yield served


@pytest.fixture
def stored(tmp_path):
    """The labels in answers.csv, by row from 0."""

    def read():
        if not (path := tmp_path / "out" / "answers.csv").exists():
            return {}
        lines = pd.read_csv(path, dtype=str, keep_default_na=False)
        return dict(zip(lines["row"].astype(int) - 1, lines.iloc[:, 1], strict=True))

    return read


@pytest.fixture
def annotate(start, workdir):
    """Start the command on table.csv; its process and its link."""

    def started(*overrides, **options):
        usual = ["dataset.path=table.csv", "dataset.target=leaves", "output=out", "browser=false"]
        process = start("ssl_exp", "task=annotate", *usual, *overrides, **options)
        for line in process.stdout:
            if found := re.search(r"http://\S+", line):
                return process, found[0]
        pytest.fail(process.stderr.read())

    return started


# Playwright keeps an event loop running while it is open, so it must not outlive its module.
@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


class Person:
    """Sits before one tab, and has no mouse."""

    def __init__(self, page):
        self.page, self.type = page, page.keyboard.type

    @property
    def row(self):
        return int(self.page.locator("#card[data-row]").get_attribute("data-row"))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def moves_on(self, *keys):
        """Press keys that lead to another row; once that is confirmed, the row that was left."""
        row = self.row
        self.press(*keys)
        self.sees(f'main:not([aria-busy]) #card:not([data-row="{row}"])')
        return row

    def sees(self, selector):
        self.page.locator(selector).first.wait_for()

    def reads(self, selector):
        return self.page.locator(selector).all_text_contents()

    def keys(self):
        """The key of each class that shows one."""
        pairs = self.page.locator(".option:has(> kbd:first-child)").evaluate_all(
            "options => options.map(o => [o.children[1].textContent, o.children[0].textContent])"
        )
        return dict(pairs)


@pytest.fixture
def visit(browser):
    """Open a link in a new tab. No script may fail, and no request may go elsewhere."""
    context, mishaps = browser.new_context(), []
    context.set_default_timeout(45_000)

    def opened(link):
        page = context.new_page()
        page.on("pageerror", mishaps.append)
        page.on("request", lambda r: r.url.startswith(link) or mishaps.append(r.url))
        page.goto(link)
        return Person(page)

    yield opened
    context.close()
    assert not mishaps

"""Imports point one way, and each library that has a home is known only there."""

import ast
from pathlib import Path

import pytest

import ssl_exp

PACKAGE = Path(ssl_exp.__file__).parent
#: A part may import those of earlier lines.
LAYERS = [
    "__init__ arrays errors",
    "settings seeds memo console",
    "components geometry cells config",
    "io encoding",
    "data",
    "learning",
    "evaluation",
    "methods queries tuning",
    "tracking",
    "labeling annotate sweep report",
    "tasks",
    "api labeler __main__",
]
#: Within one line: pages are made of rounds, and a sweep stores plots.
ALSO_ALLOWED = {("report", "labeling"), ("annotate", "labeling"), ("sweep", "report")}
HOMES = {"hydra": "config", "omegaconf": "config", "mlflow": "tracking", "optuna": "tuning"}
HOMES |= {"matplotlib": "report", "jinja2": "report"}
LEVEL = {part: level for level, line in enumerate(LAYERS) for part in line.split()}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def all_imports(part):
    files = [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]
    return [(path.name, name) for path in files for name in imports_of(path)]


def test_every_part_has_a_layer():
    parts = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}
    assert {part.removesuffix(".py") for part in parts} <= set(LEVEL)


# The package's own __init__ only offers the names of the other parts, on first use.
@pytest.mark.parametrize("part", sorted(LEVEL.keys() - {"__init__"}))
def test_a_part_imports_only_earlier_layers(part):
    upward = [
        (file, name)
        for file, name in all_imports(part)
        if name[0] == "ssl_exp"
        and (other := name[1]) in LEVEL
        and other != part
        and LEVEL[other] >= LEVEL[part]
        and (part, other) not in ALSO_ALLOWED
    ]
    assert not upward


@pytest.mark.parametrize("part", sorted(LEVEL))
def test_a_library_is_known_only_in_its_home(part):
    assert not [pair for pair in all_imports(part) if HOMES.get(pair[1][0], part) != part]

"""Small commands, where starting up is most of the time, from the command line and from Python."""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

import ssl_exp
from benchmarks.harness import Row, cpu_seconds, faster, python_command

FIRST = ("-m", "ssl_method=l2tsvm,labelprop", "fraction=0.05,0.85")
COMMANDS = {
    "four runs on digits": FIRST,
    "four runs on bank": (*FIRST, "dataset=bank"),
    "one run on digits, with model and plot": (),
}


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def least(*arguments: str, status: int = 0) -> float:
            return min(python_command(folder, *arguments, status=status).cpu for _ in range(3))

        mlflow = least("-c", "import mlflow")
        yield faster("--help", "importing MLflow", least("-m", "ssl_exp", "--help"), mlflow, 1)
        mistyped = least("-m", "ssl_exp", "ssl_method=l2svm", status=2)
        yield faster("a mistyped option", "importing MLflow", mistyped, mlflow, 1)
        new = python_command(folder, "-m", "ssl_exp", *FIRST).cpu
        yield Row("four runs on digits, creating the store", "", f"{new:.1f} s")
        for what, arguments in COMMANDS.items():
            shell = least("-m", "ssl_exp", *arguments, "rerun=true")
            overrides = (*arguments, "rerun=true", f"tracking.uri={folder}/mlruns/mlflow.db")
            with contextlib.redirect_stdout(io.StringIO()):
                python = cpu_seconds(lambda overrides=overrides: ssl_exp.run(*overrides))
            yield Row(what, "", f"{shell:.1f} s; {python:.2f} s from a running Python")

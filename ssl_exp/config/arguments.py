"""The command line's flags."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from ssl_exp import __version__
from ssl_exp.config.request import Request
from ssl_exp.errors import InputError

#: Flags that only show something, which Hydra's own entry point answers.
HYDRAS_FLAGS = (
    "-h",
    "--help",
    "--hydra-help",
    "-c",
    "--cfg",
    "-i",
    "--info",
    "-sc",
    "--shell-completion",
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. Settings are written key=value; --help lists them.")


def is_for_hydra(arguments: Sequence[str]) -> bool:
    return any(argument.partition("=")[0] in HYDRAS_FLAGS for argument in arguments)


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("-m", "--multirun", action="store_true")
    parser.add_argument("-cd", "--config-dir")
    parser.add_argument("--version", action="version", version=f"ssl_exp {__version__}")
    return parser.parse_intermixed_args(arguments)


def request_of(arguments: Sequence[str], table: Any = None) -> Request:
    """What a call from Python asks for."""
    parsed = parse_arguments(arguments)
    overrides = (*(["dataset=file"] if table is not None else []), *parsed.overrides)
    return Request(overrides, parsed.multirun or None, parsed.config_dir, table)

"""The command line's flags."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import yaml

from ssl_exp import __version__
from ssl_exp.config.composer import NUMBER_GROUPS, let_hydra_answer
from ssl_exp.config.grammar import for_hydra
from ssl_exp.config.request import Request
from ssl_exp.errors import InputError, did_you_mean

#: Flags that only show something, which Hydra's own entry point answers.
HYDRAS_FLAGS = ("-h", "--help", "--hydra-help", "-i", "--info", "-sc", "--shell-completion")


class _Parser(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(add_help=False, allow_abbrev=False)
        self.add_argument("overrides", nargs="*")
        self.add_argument("-m", "--multirun", action="store_true")
        self.add_argument("-cd", "--config-dir")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. Settings are written key=value; --help lists them.")


def request_of(arguments: Sequence[str], table: Any = None) -> Request:
    """What a call from Python asks for."""
    if others := [argument for argument in arguments if not isinstance(argument, str)]:
        raise InputError(
            f'Each setting is a text such as "seed=1", not a {type(others[0]).__name__}. '
            "A DataFrame goes in table=."
        )
    parsed = _Parser().parse_intermixed_args(arguments)
    return Request(tuple(parsed.overrides), parsed.multirun or None, parsed.config_dir, table)


def read_command_line(arguments: Sequence[str]) -> Request | None:
    """What the command asks for; None if that was only to be shown something, which it has been."""
    if any(argument.partition("=")[0] in HYDRAS_FLAGS for argument in arguments):
        _pass_to_hydra(arguments)
        return None
    parser = _Parser()
    parser.add_argument("--version", action="version", version=f"ssl_exp {__version__}")
    parser.add_argument("-c", "--cfg", choices=("job", "hydra", "all"))
    parser.add_argument("-p", "--package")
    parser.add_argument("--resolve", action="store_true")
    parsed = parser.parse_intermixed_args(arguments)
    request = Request(tuple(parsed.overrides), parsed.multirun, parsed.config_dir)
    if parsed.cfg == "job":
        _show(request, parsed.resolve, parsed.package)
    elif parsed.cfg:
        _pass_to_hydra(arguments)
    elif parsed.resolve or parsed.package:
        parser.error("--resolve and --package go with --cfg")
    return None if parsed.cfg else request


def _show(request: Request, resolve: bool, package: str | None) -> None:
    """A sweep is shown by its first config."""
    shown: Any = (request.jobs if resolve else request.unresolved)[0].config
    if package not in (None, "_global_"):
        for name in str(package).split("."):
            if name not in (known := shown if isinstance(shown, dict) else {}):
                raise InputError(f"The config has no {package!r}.{did_you_mean(name, known)}")
            shown = shown[name]
        print(f"# @package {package}")
    print(yaml.safe_dump(shown, sort_keys=False, allow_unicode=True).removesuffix("...\n"), end="")


def _pass_to_hydra(arguments: Sequence[str]) -> None:
    def rewritten(text: str) -> str:
        key, equals, value = text.partition("=")
        if key in NUMBER_GROUPS and not value[:1].isalpha():
            return f"{key}={{value:{value}}}"
        return for_hydra(text) if equals and not key.startswith("-") else text

    is_completion = {"-sc", "--shell-completion"} & set(arguments)
    sys.argv[1:] = arguments if is_completion else map(rewritten, arguments)
    let_hydra_answer()

"""Interpolations resolved by OmegaConf, once for each distinct section and what it refers to."""

import functools
import os
import re
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ssl_exp.config.grammar import NAME_KEYS, TEXT_KEYS
from ssl_exp.config.grid import Job
from ssl_exp.config.overrides import Tree, leaves
from ssl_exp.errors import InputError, first_line

_VARIABLE = re.compile(r"\$\{oc\.env:\s*(\w+)\s*(?:,\s*([^${}]*))?\}")
_NO_TEXT = re.compile(r"(?i)[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|true|false")


class Resolver:
    def __init__(self) -> None:
        self._resolved: dict[tuple[str, ...], Any] = {}

    def job(self, job: Job) -> Job:
        texts = {name: repr(section) for name, section in job.config.items()}
        config = dict(job.config)
        for name, text in texts.items():
            if "${" in text or "???" in text or "'choices'" in text:
                config[name] = self._section(name, job.config, texts)
        return Job(config, job.choices, job.overrides)

    def _section(self, name: str, tree: Tree, texts: dict[str, str]) -> Any:
        needed = [name]
        for section in needed:
            needed += [w for w in _words(texts[section]) if w in tree and w not in needed]
        key = (*needed, *(texts[section] for section in needed))
        if key not in self._resolved:
            try:
                config = OmegaConf.create({part: _prepared(part, tree[part]) for part in needed})
                resolved: Any = OmegaConf.to_container(config, resolve=True)
            except OmegaConfBaseException as error:
                raise InputError(
                    f"{error.full_key or name}: {first_line(error)}. "
                    "To have ${ as plain text, write \\${ inside quotes."
                ) from error
            for missing in (k for k, value in leaves({name: resolved[name]}) if value == "???"):
                raise InputError(f"{missing} must be given: add {missing}=<value>.")
            self._resolved[key] = resolved[name]
        return self._resolved[key]


@functools.lru_cache(maxsize=4096)
def _words(text: str) -> list[str]:
    """Every word that could name a section which `text` refers to."""
    return sorted(set(re.findall(r"[\w-]+", text.partition("${")[2])))


def _prepared(key: str, value: Any) -> Any:
    """A variable that holds a number is one, and of two merged kinds of range the later stays."""
    if isinstance(value, dict):
        if "choices" in value and (".search." in key or key.startswith("tune.")):
            is_choice = list(value)[-1] == "choices"
            value = {k: v for k, v in value.items() if (k == "choices") == is_choice}
        return {name: _prepared(f"{key}.{name}", item) for name, item in value.items()}
    found = _VARIABLE.fullmatch(value) if isinstance(value, str) else None
    if not found or TEXT_KEYS.fullmatch(key) or NAME_KEYS.fullmatch(key):
        return value
    is_text = not _NO_TEXT.fullmatch(os.environ.get(found[1], found[2] or "").strip())
    return value if is_text else f"${{oc.decode:{value}}}"

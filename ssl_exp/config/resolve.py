"""Interpolations resolved by OmegaConf, once for each distinct section and what it refers to."""

import re
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ssl_exp.config.overrides import Tree
from ssl_exp.errors import InputError, first_line


class Resolver:
    def __init__(self) -> None:
        self._mentions: dict[str, list[str]] = {}
        self._resolved: dict[tuple[str, ...], Any] = {}

    def resolve(self, tree: Tree) -> Tree:
        texts = {name: repr(section) for name, section in tree.items()}
        return {
            name: self._section(name, tree, texts) if "${" in texts[name] else section
            for name, section in tree.items()
        }

    def _section(self, name: str, tree: Tree, texts: dict[str, str]) -> Any:
        needed = [name]
        for section in needed:
            needed += [w for w in self._words(texts[section]) if w in tree and w not in needed]
        key = (*needed, *(texts[section] for section in needed))
        if key not in self._resolved:
            try:
                config = OmegaConf.create({section: tree[section] for section in needed})
                resolved: Any = OmegaConf.to_container(config, resolve=True)
            except OmegaConfBaseException as error:
                raise InputError(
                    f"{error.full_key or name}: {first_line(error)}. "
                    "To have ${ as plain text, write \\${ inside quotes."
                ) from error
            self._resolved[key] = resolved[name]
        return self._resolved[key]

    def _words(self, text: str) -> list[str]:
        """Every word that could name a section which `text` refers to."""
        if text not in self._mentions:
            self._mentions[text] = sorted(set(re.findall(r"[\w-]+", text.partition("${")[2])))
        return self._mentions[text]

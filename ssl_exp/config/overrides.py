"""Applying an override that sets a value, as Hydra does, to a config of plain dicts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hydra.core.override_parser.types import OverrideType

from ssl_exp.errors import InputError

Tree = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Assignment:
    """One value of an override, and the text that asks for just that value."""

    key: str
    kind: OverrideType
    value: Any
    text: str

    @property
    def adds(self) -> bool:
        return self.kind in (OverrideType.ADD, OverrideType.FORCE_ADD)

    @property
    def target(self) -> str:
        """What stands before the equals sign."""
        return self.text.partition("=")[0]

    def fits(self, tree: Tree) -> bool:
        if self.adds:
            return True
        node: Any = tree
        for name in self.key.split("."):
            node = _by_position(node)
            if not isinstance(node, dict) or name not in node:
                return False
            node = node[name]
        return True

    def applied_to(self, tree: Tree) -> Tree:
        """A changed copy, which shares the parts that it leaves alone."""
        return self._applied(tree, self.key.split("."))

    def _applied(self, node: Any, path: list[str]) -> Any:
        if isinstance(node, list) and path[0] in (items := _by_position(node)):
            return list(self._applied(items, path).values())
        if not isinstance(node, dict | None):
            raise InputError(f"{self.text}: {node!r} is a value, and has no {path[0]!r}.")
        changed = dict(node or {})
        name, old = path[0], changed.get(path[0])
        if len(path) > 1:
            changed[name] = self._applied(old, path[1:])
        elif self.kind == OverrideType.DEL:
            if old is None or self.value not in (None, old):
                raise InputError(f"{self.text} cannot be deleted: its value is {old!r}.")
            del changed[name]
        elif (
            self.kind == OverrideType.ADD
            and old is not None
            and not isinstance(self.value, dict | list)
        ):
            raise InputError(f"{self.key} exists already: write {self.text[1:]}, without the +.")
        else:
            changed[name] = self._merged(old, self.value)
        return changed

    def _merged(self, old: Any, new: Any) -> Any:
        if {type(old), type(new)} == {dict, list}:
            raise InputError(f"{self.text}: a list and a dict cannot take each other's place.")
        if not (isinstance(old, dict) and isinstance(new, dict)):
            return new
        if self.kind == OverrideType.CHANGE and (unknown := new.keys() - old.keys()):
            raise InputError(
                f"{self.key} has no setting {min(unknown)!r}: to add it, write +{self.text}."
            )
        return {**old, **{name: self._merged(old.get(name), item) for name, item in new.items()}}


def key_of(override: str) -> str:
    return override.lstrip("+~").partition("=")[0]


def leaves(tree: Tree, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value that is no dict, with its dotted key."""
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _by_position(node: Any) -> Any:
    return {str(place): item for place, item in enumerate(node)} if isinstance(node, list) else node

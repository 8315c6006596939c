"""Overrides in Hydra's grammar: reading them, and applying those that set a value."""

from dataclasses import dataclass
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import (
    Override,
    OverrideType,
    Quote,
    QuotedString,
    Transformer,
)
from hydra.errors import HydraException

from ssl_exp.errors import InputError, did_you_mean, first_line

Tree = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Setting:
    """One value of an override, and the text that asks for just that value."""

    key: str
    kind: OverrideType
    value: Any
    text: str

    def fits(self, tree: Tree) -> bool:
        if self.kind in (OverrideType.ADD, OverrideType.FORCE_ADD):
            return True
        node: Any = tree
        for name in self.key.split("."):
            if isinstance(node, list):
                node = {str(position): item for position, item in enumerate(node)}
            if not isinstance(node, dict) or name not in node:
                return False
            node = node[name]
        return True

    def applied_to(self, tree: Tree) -> Tree:
        """A changed copy, which shares the parts that it leaves alone."""
        return self._applied(tree, self.key.split("."))

    def _applied(self, node: Any, path: list[str]) -> Any:
        if isinstance(node, list):
            items = {str(position): item for position, item in enumerate(node)}
            return list(self._applied(items, path).values())
        changed = dict(node) if isinstance(node, dict) else {}
        name, old = path[0], changed.get(path[0])
        if len(path) > 1:
            changed[name] = self._applied(old, path[1:])
        elif self.kind == OverrideType.DEL:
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
        if not (isinstance(old, dict) and isinstance(new, dict)):
            return new
        if self.kind == OverrideType.CHANGE and (unknown := new.keys() - old.keys()):
            raise InputError(
                f"{self.key} has no setting {min(unknown)!r}: to add it, write +{self.text}."
            )
        return {**old, **{name: self._merged(old.get(name), item) for name, item in new.items()}}


def unknown_key(setting: Setting, trees: list[Tree], options_with_it: list[str]) -> InputError:
    if options_with_it:
        options = " or ".join(options_with_it)
        return InputError(f"There is no setting {setting.key!r} here. It comes with {options}.")
    known = sorted({key for tree in trees for key in _dotted_keys(tree)})
    group, dot, _ = setting.key.partition(".")
    siblings = [key for key in known if dot and key.startswith(f"{group}.") and key.count(".") == 1]
    listed = [key for key in siblings if not key.endswith(("_target_", "hints"))]
    hint = did_you_mean(setting.key, [key for key in known if key != group])
    if siblings:
        hint += f" The chosen {group} has: {', '.join(listed) or 'no settings'}."
    return InputError(
        f"There is no setting {setting.key!r}.{hint} To add a new one, write +{setting.text}."
    )


def _dotted_keys(tree: Tree, prefix: str = "") -> list[str]:
    keys = []
    for name, value in tree.items():
        keys.append(f"{prefix}{name}")
        if isinstance(value, dict):
            keys += _dotted_keys(value, f"{prefix}{name}.")
    return keys


def parse(text: str, loader: ConfigLoader | None = None) -> Override:
    """Plain text that Hydra's grammar has no place for, such as accents, is read as if quoted."""
    parser = OverridesParser.create(loader)
    try:
        return parser.parse_overrides([text])[0]
    except HydraException as error:
        key, equals, value = text.partition("=")
        is_plain = equals and value[:1] not in "[{'\"" and "," not in value and "${" not in value
        if is_plain and key.lstrip("+").replace(".", "_").isidentifier():
            return parse(f"{key}={QuotedString(value, Quote.single).with_quotes()}")
        raise InputError(
            f"{text!r} cannot be read as key=value ({first_line(error)}). Put a value "
            "with commas or brackets in inner quotes: \"dataset.path='a, b.csv'\"."
        ) from error


def settings_of(override: Override) -> list[Setting]:
    """A Setting for each value of the override."""
    key, kind = override.get_key_element(), override.type
    if not override.is_sweep_override():
        return [Setting(override.key_or_group, kind, override.value(), override.input_line or "")]
    if not override.is_discrete_sweep():
        raise InputError(f"{override.input_line}: list the values, or search a range with tune=.")
    if override.is_range_sweep():
        # Steps of 0.1 add up to 0.30000000000000004, which would be another run than 0.3.
        steps: Any = override.sweep_iterator()
        values = [round(step, 12) for step in steps]
        texts = [str(value) for value in values]
    else:
        texts = [str(text) for text in override.sweep_iterator(Transformer.str)]
        values = [parse(f"{key}={text}").value() for text in texts]
    if not values:
        raise InputError(f"{override.input_line} has no values.")
    return [
        Setting(override.key_or_group, kind, value, f"{key}={text}")
        for value, text in zip(values, texts, strict=True)
    ]

"""The overrides that turn today's config into one that was stored earlier."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString

from ssl_exp.config.overrides import Tree, key_of


def pinned(today: Tree, stored: Tree, typed: Collection[str]) -> Iterator[tuple[str, Any, str]]:
    """The key, stored value and override of each setting that differs.

    `typed` are the overrides that gave `stored`. A setting that this package no longer has comes
    with an empty override, and one that it did not have then keeps its default.
    """
    typed_keys = {".".join(key_of(text).split(".")[:2]) for text in typed}
    for group in (name for name in stored if name in today):
        now, then = today[group], stored[group]
        if not (isinstance(now, dict) and isinstance(then, dict)):
            yield from _changes(group, today, stored)
            continue
        # Our own components may have moved, and may have gained or lost settings.
        is_ours = _is_ours(now) and _is_ours(then) and f"{group}._target_" not in typed_keys
        for name in (name for name in then | now if name != "hints"):
            key = f"{group}.{name}"
            is_shared = name in now and name in then and name != "_target_"
            if not is_ours or is_shared or key in typed_keys:
                yield from _changes(key, now, then)
            elif name not in now:
                yield key, then[name], ""


def spelled(value: Any) -> str:
    """A value in Hydra's grammar."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{_key(key)}:{spelled(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(spelled, value))}]"
    if isinstance(value, str):
        literal = re.sub(r"(\\*)\$\{", r"\1\1\\${", value)  # else OmegaConf would interpolate
        return QuotedString(literal, Quote.double).with_quotes()
    return "null" if value is None else repr(value)


def _key(key: Any) -> str:
    return re.sub(r"[\\()\[\]{}:=, ]", r"\\\g<0>", key) if isinstance(key, str) else spelled(key)


def _is_ours(section: Tree) -> bool:
    return str(section.get("_target_") or "ssl_exp.").startswith("ssl_exp.")


def _changes(key: str, now: Tree, then: Tree) -> Iterator[tuple[str, Any, str]]:
    name = key.rpartition(".")[2]
    if name in now and name in then and repr(now[name]) == repr(then[name]):  # 1 is not 1.0
        return
    # A dict would be merged into the one that is there.
    is_removed = isinstance(now.get(name), dict | list) or name not in then
    if is_removed and now.get(name) is not None:
        yield key, None, f"~{key}"
    if name in then:
        is_added = is_removed or name not in now or isinstance(then[name], dict)
        yield key, then[name], f"{'++' * is_added}{key}={spelled(then[name])}"

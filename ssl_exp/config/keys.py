"""Keys that do not exist, that nothing would read, or whose value has the wrong shape."""

import functools
import re
from collections.abc import Sequence

import yaml

from ssl_exp.config.composer import CONFIG_DIR, CONFIG_NAME
from ssl_exp.config.overrides import Assignment, Tree, leaves
from ssl_exp.errors import InputError, did_you_mean

#: The groups whose `search` ranges a `tune` option searches.
SEARCHED_GROUPS = ("outlier", "ssl_method", "classifier")


def unknown_key(setting: Assignment, trees: list[Tree], options_with_it: list[str]) -> InputError:
    if options_with_it:
        options = " or ".join(options_with_it)
        return InputError(f"There is no setting {setting.key!r} here. It comes with {options}.")
    known = sorted({key for tree in trees for key in (*tree, *dict(leaves(tree)))})
    group, dot, _ = setting.key.partition(".")
    siblings = [key for key in known if dot and key.startswith(f"{group}.") and key.count(".") == 1]
    listed = [key for key in siblings if not key.endswith("_target_")]
    hint = did_you_mean(setting.key, [key for key in known if key != group])
    if siblings:
        hint += f" The chosen {group} has: {', '.join(listed) or 'no settings'}."
    if any(_has_target(tree.get(group)) for tree in trees):
        hint += f" To add a new one, write +{setting.text}."
    return InputError(f"There is no setting {setting.key!r}.{hint}")


def check_all_are_read(trees: Sequence[Tree], added: Sequence[str]) -> None:
    """Refuse a key, from a user's file or `added` by an override, that no config makes use of."""
    sections = {(name, repr(part)): part for tree in trees for name, part in tree.items()}
    mentioned = {
        name.strip(".")
        for _, text in sections
        for name in re.findall(r"\$\{(?:[\w.]+:)?\s*([\w.-]+)", text)
    }
    used: dict[str, bool] = {}
    for (name, _), part in sections.items():
        for key, _ in leaves({name: part}):
            was_typed = any(_overlap(key, other) for other in added)
            used[key] = used.get(key) or _is_used(key, part, was_typed)
    for key in (key for key in used if not used[key]):
        # A relative interpolation, such as `${.k}`, names only the end of a key.
        if not any(f".{name}." in f".{key}." or _overlap(key, name) for name in mentioned):
            known = [other for other in used if used[other]] + sorted(_our_keys())
            hint = did_you_mean(key, [other for other in known if other != key])
            if ".search." in key:
                hint = f" tune= searches only {', '.join(SEARCHED_GROUPS)}."
            elif key.startswith("experiment."):
                hint = " An overlay's first line must be `# @package _global_`."
            raise InputError(f"Nothing reads the setting {key!r}.{hint}")


def check_ranges(config: Tree) -> None:
    """That what `tune=` will search has the shape of ranges. Their values are checked later."""
    if not isinstance(tune := config.get("tune") or {}, dict):
        raise InputError(f"tune is a group: choose one of its options, not {tune!r}.")
    if not tune.get("searches"):
        return
    if not isinstance(tune["searches"], list):
        raise InputError(f"tune.searches is a list: write tune.searches=[{tune['searches']}].")
    ranges = {"tune.n_clusters": tune.get("n_clusters")} if "birch" in tune["searches"] else {}
    for group in (name for name in SEARCHED_GROUPS if _has_target(config.get(name))):
        search = config[group].get("search") or {}
        named = search.items() if isinstance(search, dict) else [("<setting>", search)]
        ranges |= {f"{group}.search.{name}": bounds for name, bounds in named}
    for key, bounds in ranges.items():
        if not isinstance(bounds, dict):
            raise InputError(
                f"{key} must be {{low, high, log}} or {{choices: [...]}}, not {bounds!r}."
            )


def _is_used(key: str, section: object, was_typed: bool) -> bool:
    group, name, *_ = [*key.split("."), ""]
    if "hints" in (group, name):  # a file may hold hints for options that are not chosen
        return not was_typed
    if name == "search":
        return group in SEARCHED_GROUPS and (_has_target(section) or not was_typed)
    if not name and was_typed:  # such as a key of another task
        return False
    if f"{group}.{name}".strip(".") in _our_keys():
        return True
    if not isinstance(section, dict) or group not in _our_keys():
        return False
    # A target's own signature is checked later, but our readers take keys that they pass on.
    is_our_reader = group == "dataset" and str(section.get("_target_")).startswith("ssl_exp.")
    if "_target_" in section and not _has_target(section):
        return not was_typed
    return _has_target(section) and not is_our_reader


def _has_target(section: object) -> bool:
    return isinstance(section, dict) and section.get("_target_") is not None


def _overlap(key: str, other: str) -> bool:
    return f"{key}.".startswith(f"{other}.") or other.startswith(f"{key}.")


@functools.cache
def _our_keys() -> set[str]:
    """The groups, and the keys, to two levels, that are no argument of a user's target."""
    keys = {path.name for path in CONFIG_DIR.iterdir() if path.is_dir()}
    for pattern in (CONFIG_NAME, "task/*", "dataset/*", "tune/*", "fraction/*", "budget/*"):
        for path in CONFIG_DIR.glob(f"{pattern}.yaml"):
            text = path.read_text(encoding="utf-8")
            is_global = path.parent == CONFIG_DIR or "@package _global_" in text
            found = leaves(yaml.safe_load(text), "" if is_global else f"{path.parent.name}.")
            keys |= {".".join(key.split(".")[:2]) for key, _ in found}
    return keys - {"defaults"}

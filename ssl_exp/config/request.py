"""From a command's overrides to its configs.

Hydra composes each option once, and the jobs of a sweep are put together from those pieces. That
gives Hydra's own configs without composing each job, which would cost more than running it.
"""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from hydra.core.override_parser.types import OverrideType

from ssl_exp.config.hydra_session import Composed, Composer, composer
from ssl_exp.config.overrides import Setting, Tree, parse, settings_of, unknown_key
from ssl_exp.config.resolve import Resolver
from ssl_exp.errors import InputError

Axis = list[Setting]


@dataclass(frozen=True)
class Job:
    """A resolved config, the option chosen from each group, and the overrides that give it."""

    config: Tree
    choices: dict[str, str | None]
    overrides: tuple[str, ...]


@dataclass(frozen=True)
class Request:
    """What was asked for. With `multirun=None`, it is a sweep if an override has several values.

    `table` is a DataFrame that stands in for the file of `dataset=file`.
    """

    overrides: tuple[str, ...]
    multirun: bool | None = False
    config_dir: str | None = None
    table: Any = field(default=None, compare=False)

    @functools.cached_property
    def jobs(self) -> list[Job]:
        with composer(self.config_dir, self.overrides) as hydra:
            axes = [settings_of(parse(text, hydra.loader)) for text in self.overrides]
            swept = [text for text, axis in zip(self.overrides, axes, strict=True) if len(axis) > 1]
            if swept and self.multirun is False:
                key, _, value = swept[0].partition("=")
                raise InputError(
                    f"{swept[0]} has several values. Add -m to run them all or, if it is one "
                    f"value, quote it: \"{key}='{value}'\"."
                )
            expansion = _Expansion(hydra, bool(self.multirun or swept))
            jobs = list(expansion.jobs(axes))
            for first, *_ in axes:
                if first.key not in expansion.applied:
                    groups = {name: None for name in jobs[0].choices if "/" not in name}
                    trees = [groups, *(job.config for job in jobs)]
                    raise unknown_key(first, trees, hydra.options_with(first.key))
        return jobs

    def common(self, key: str) -> Any:
        """The value of a key that cannot be swept."""
        first = self.jobs[0].config.get(key)
        if any(job.config.get(key) != first for job in self.jobs):
            raise InputError(f"{key} cannot be swept: give it one value.")
        return first

    def single(self) -> Tree:
        """The one config of a task that does not sweep."""
        if len(self.jobs) > 1:
            raise InputError(f"task={self.common('task')} takes one value for each key, and no -m.")
        return self.jobs[0].config


class _Expansion:
    def __init__(self, hydra: Composer, multirun: bool) -> None:
        self._hydra = hydra
        self._multirun = multirun
        self._resolver = Resolver()
        self.applied: set[str] = set()

    def jobs(self, axes: list[Axis]) -> Iterator[Job]:
        groups = [axis for axis in axes if self._is_group(axis)]
        for axis in groups:
            if len(axis) > 1 and not all(map(self._is_local, axis)):
                for setting in axis:
                    yield from self.jobs([[setting] if other is axis else other for other in axes])
                return

        base = self._compose([axis[0] for axis in groups])
        given = {axis[0].key for axis in axes}
        asked = {key: values for key, values in base.sweep.items() if key.lstrip("+~") not in given}
        if self._multirun and asked:
            more = [parse(f"{key}={values}", self._hydra.loader) for key, values in asked.items()]
            yield from self.jobs([*map(settings_of, more), *axes])
            return

        sections = {
            setting: self._compose(
                [setting if other is axis else other[0] for other in groups]
            ).tree[setting.key]
            for axis in groups
            if len(axis) > 1
            for setting in axis
        }
        chosen = {setting for axis in groups for setting in axis}
        self.applied |= {setting.key for setting in chosen}
        for settings in itertools.product(*axes):
            options = [setting for setting in settings if setting in sections]
            tree = base.tree | {setting.key: sections[setting] for setting in options}
            texts = []
            for setting in settings:
                if setting not in chosen:
                    if not setting.fits(tree):
                        continue
                    tree = setting.applied_to(tree)
                    self.applied.add(setting.key)
                texts.append(setting.text)
            choices = base.choices | {setting.key: str(setting.value) for setting in options}
            yield Job(self._resolver.resolve(tree), choices, tuple(texts))

    def _is_group(self, axis: Axis) -> bool:
        """Whether Hydra is to apply it: it chooses options, or concerns Hydra itself."""
        if axis[0].key.startswith(("hydra.", "hydra/")):
            return True
        if not self._hydra.options(axis[0].key) or isinstance(axis[0].value, dict):
            return False
        for setting in axis:
            if setting.kind != OverrideType.DEL and not isinstance(setting.value, list):
                self._hydra.check_option(setting.key, str(setting.value))
        return True

    def _is_local(self, setting: Setting) -> bool:
        plain = setting.text == f"{setting.key}={setting.value}" and "/" not in setting.key
        return plain and self._hydra.writes_only_its_own_key(setting.key, str(setting.value))

    def _compose(self, settings: list[Setting]) -> Composed:
        # Hydra's documentation writes `+experiment=`, which it refuses for a group that is listed.
        texts = [s.text.lstrip("+") if s.key == "experiment" else s.text for s in settings]
        return self._hydra.compose(tuple(texts))

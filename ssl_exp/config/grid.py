"""The combinations of a command's overrides.

Each option is composed once, and the jobs of a sweep are put together from those pieces. That
gives Hydra's own configs without composing each job, which would cost more than running it.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hydra.core.override_parser.types import OverrideType

from ssl_exp.config.composer import NUMBER_GROUPS, Composed, Composer, is_our_option
from ssl_exp.config.grammar import Axis, read_axis
from ssl_exp.config.overrides import Assignment, Tree
from ssl_exp.errors import InputError


@dataclass(frozen=True)
class Job:
    """A config, the option chosen from each group, and the overrides that give it."""

    config: Tree
    choices: dict[str, str | None]
    overrides: tuple[str, ...]


class JobGrid:
    """The jobs of a sweep, with their interpolations not yet resolved.

    Attributes
    ----------
    applied : set of Assignment
        Those that have fitted a job so far. A sub-key applies to the options that have it.
    """

    def __init__(self, hydra: Composer, axes: list[Axis]) -> None:
        self.hydra, self.axes = hydra, axes
        self.applied: set[Assignment] = set()
        self._options = {s for axis in axes for s in axis.settings if self._is_for_hydra(s)}
        self._anchors = {
            setting: axis.settings[0]
            for axis in axes
            if axis.is_swept and self.is_local(axis)
            for setting in axis.settings
        }
        self._composed = functools.cache(self._put_together)

    @property
    def first(self) -> Composed:
        """The first option of each group, composed."""
        return self._compose([a.settings[0] for a in self.axes if a.settings[0] in self._options])

    @property
    def overlays_sweep(self) -> list[str]:
        params = self.first.hydra["sweeper"].get("params") or {}
        return [f"{key}={values}" for key, values in params.items()]

    def jobs(self) -> Iterator[Job]:
        return map(self.job, itertools.product(*(axis.settings for axis in self.axes)))

    def job(self, settings: Sequence[Assignment]) -> Job:
        tree, choices, _ = self._composed(tuple(s for s in settings if s in self._options))
        texts = []
        for setting in settings:
            if setting not in self._options:
                if not setting.fits(tree):
                    continue
                tree = setting.applied_to(tree)
                if setting.key in NUMBER_GROUPS:
                    choices = choices | {setting.key: str(setting.value)}
            self.applied.add(setting)
            texts.append(setting.text)
        return Job(tree, choices, tuple(texts))

    def chooses_options(self, axis: Axis) -> bool:
        return not self._options.isdisjoint(axis.settings)

    def is_local(self, axis: Axis) -> bool:
        """Whether each value is an option that writes nothing but its group's key."""
        rivals = (other for other in self.axes if other.key == axis.key and other is not axis)
        return not any(map(self.chooses_options, rivals)) and all(
            setting in self._options
            and setting.text == f"{setting.key}={setting.value}"
            and "/" not in setting.key
            and setting.key not in NUMBER_GROUPS
            and self.hydra.writes_only_its_own_key(setting.key, setting.value)
            for setting in axis.settings
        )

    def with_overlays_sweep(self) -> "JobGrid":
        """With the axes of `hydra.sweeper.params` too, unless an override has their key."""
        given = {axis.key for axis in self.axes}
        asked = [read_axis(text, self.hydra) for text in self.overlays_sweep]
        more = [axis for axis in asked if axis.key not in given]
        return JobGrid(self.hydra, [*more, *self.axes]) if more else self

    def split(self, axes: list[Axis]) -> Iterator["JobGrid"]:
        """A grid for each combination of the values of `axes`."""
        for settings in itertools.product(*(axis.settings for axis in axes)):
            held = {a: Axis(s.text, [s]) for a, s in zip(axes, settings, strict=True)}
            yield (
                JobGrid(self.hydra, [held.get(axis, axis) for axis in self.axes]) if held else self
            )

    def _is_for_hydra(self, setting: Assignment) -> bool:
        """Whether it chooses an option, or concerns Hydra itself."""
        key, value = setting.key, setting.value
        is_number = key in NUMBER_GROUPS and (not isinstance(value, str) or "${" in value)
        if self.hydra.options(key) and not isinstance(value, dict) and not is_number:
            if setting.kind != OverrideType.DEL and not isinstance(value, list):
                self.hydra.check_option(key, str(value))
            return True
        if "@" in setting.target:
            raise InputError(f"{setting.text}: only a group's option can be given a package.")
        return key.partition(".")[0].partition("/")[0] == "hydra"

    def _put_together(self, options: tuple[Assignment, ...]) -> Composed:
        anchors = [self._anchors.get(option, option) for option in options]
        whole = base = self._compose(anchors)
        # Among our files, an option's own is its section unless an overlay adds to it.
        all_ours = all(is_our_option(option.text) for option in (*options, *anchors))
        for option, anchor in zip(options, anchors, strict=True):
            if option is anchor:
                continue
            chosen = {option.key: option.value}
            is_plain = all_ours and not any(
                option.key in self.hydra.global_keys(*choice) for choice in base.choices.items()
            )
            section = self.hydra.plain_file(option.key, option.value) if is_plain else None
            if section is None:
                other = self._compose([option if found is anchor else found for found in anchors])
                if other.choices != base.choices | chosen:  # a defaults list depends on it
                    return self._compose(options)
                section = other.tree[option.key]
            whole = Composed(whole.tree | {option.key: section}, whole.choices | chosen, base.hydra)
        return whole

    def _compose(self, settings: Sequence[Assignment]) -> Composed:
        # Hydra's documentation writes `+experiment=`, which it refuses for a group that is listed.
        texts = [s.text.lstrip("+") if s.key == "experiment" else s.text for s in settings]
        return self.hydra.compose(tuple(texts))

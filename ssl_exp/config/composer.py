"""Hydra's composer on this package's config groups, with errors that name the cause."""

import copy
import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import hydra
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.object_type import ObjectType
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from ssl_exp.config.overrides import Tree, leaves
from ssl_exp.errors import InputError, did_you_mean, first_line

_PACKAGE = Path(__file__).resolve().parents[1]
#: A wheel has the groups inside the package; a checkout has them beside it.
CONFIG_DIR = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
CONFIG_NAME = "config"
#: Groups whose options are `value: <number>`. A config holds the number itself.
NUMBER_GROUPS = ("fraction", "budget")

#: The parts of Hydra's own config that take effect.
_HEEDED = ("mode", "searchpath", "sweeper.params", "help", "hydra_help")
_FILLED_IN = ("runtime", "overrides", "job.override_dirname")
#: What Hydra's users write to get what always holds here.
_ALWAYS = {"job.chdir": False, "output_subdir": None, "run.dir": "."}


class Composed(NamedTuple):
    """A config not yet resolved, the options chosen, and Hydra's own part of the config."""

    tree: Tree
    choices: dict[str, str | None]
    hydra: Tree


#: What has been composed of the package's own files alone, which do not change.
_composed: dict[tuple[str, ...], Composed] = {}


class Composer:
    def __init__(self, config_dir: str | None, overrides: Sequence[str]) -> None:
        self._more_paths = [text for text in overrides if text.startswith("hydra.searchpath=")]
        self.compose = functools.cache(self._compose)
        self.options = functools.cache(self._options)
        self.global_keys = functools.cache(self._global_keys)
        self.plain_file = functools.cache(self._plain_file)
        # A caller's own Hydra state, as in a notebook or a Hydra program, is put back.
        state = GlobalHydra.instance()
        theirs, state.hydra = state.hydra, None
        try:
            with hydra.initialize_config_dir(str(CONFIG_DIR), version_base="1.3"):
                self._loader = GlobalHydra.instance().config_loader()
        finally:
            GlobalHydra.instance().hydra = theirs
        if config_dir is not None:
            if not Path(config_dir).is_dir():
                raise InputError(f"--config-dir: there is no folder {config_dir!r}.")
            uri = f"file://{Path(config_dir).resolve()}"
            path = self._loader.get_search_path()
            path.prepend("command-line", uri, anchor=SearchPathQuery(provider="schema"))
            self._loader.repository.initialize_sources(path)  # type: ignore[attr-defined]

    def _options(self, group: str) -> list[str]:
        """Empty if `group` is a plain key."""
        if not group.replace("/", "_").isidentifier():
            return []
        primary = CONFIG_NAME if self._more_paths else None
        with _plain_errors():
            return self._loader.get_group_options(
                group, ObjectType.CONFIG, primary, self._more_paths
            )

    def check_option(self, group: str, option: str) -> None:
        options = self.options(group)
        if option not in options:
            more = ", or any number" if group in NUMBER_GROUPS else ""
            more += ". workers= and scheduler= spread the runs" * (group == "hydra/launcher")
            raise InputError(
                f"{group} has no option {option!r}.{did_you_mean(option, options)} "
                f"Its options are: {', '.join(options)}{more}."
            )

    def options_with(self, key: str) -> list[str]:
        """The choices, such as `dataset=file`, whose own file has the dotted `key`."""
        group, _, name = key.partition(".") if "." in key else ("task", "", key)
        return [
            f"{group}={option}"
            for option in self.options(group)
            if (loaded := self._load(group, option)) and name in list(loaded.config)
        ]

    def writes_only_its_own_key(self, group: str, option: str) -> bool:
        if (loaded := self._load(group, option)) is None:
            return False
        defaults = OmegaConf.select(loaded.config, "defaults", default=[])
        siblings = [name for name in defaults if isinstance(name, str) and name.isidentifier()]
        return (
            loaded.header["package"] is None
            and len(siblings) == len(defaults)
            and all(self.writes_only_its_own_key(group, s) for s in siblings if s != "_self_")
        )

    def _plain_file(self, group: str, option: str) -> Any:
        """An option's content; None if it has a defaults list."""
        config = self._load(group, option).config
        return None if "defaults" in config else OmegaConf.to_container(config)

    def _global_keys(self, group: str, option: str | None) -> list[str]:
        """The keys at the config's top that an option with a package header writes."""
        loaded = option and "/" not in group and self._load(group, option)
        return list(loaded.config) if loaded and loaded.header["package"] else []

    def _load(self, group: str, option: str) -> Any:
        path = f"{group}/{option}"
        source = next((s for s in self._loader.get_sources() if s.is_config(path)), None)
        with _plain_errors():
            return source and source.load_config(path)

    def _compose(self, overrides: tuple[str, ...]) -> Composed:
        if all(map(is_our_option, overrides)):
            if overrides not in _composed:
                _composed[overrides] = self._ask_hydra(overrides)
            composed = copy.deepcopy(_composed[overrides])
        else:
            composed = self._ask_hydra(overrides)
            self._check_hydras_part(composed)
        for text in overrides:
            alone = (*self._more_paths, text)
            # A number on the command line wins over an overlay's, and so must an option.
            if (group := text.partition("=")[0]) in NUMBER_GROUPS and overrides != alone:
                composed.tree[group] = self.compose(alone).tree[group]
        return composed

    def _ask_hydra(self, overrides: tuple[str, ...]) -> Composed:
        with _plain_errors():
            config = self._loader.load_configuration(CONFIG_NAME, list(overrides), RunMode.RUN)
        tree: Any = OmegaConf.to_container(config, enum_to_str=True)
        own = tree.pop("hydra")
        for group in NUMBER_GROUPS:
            if isinstance(tree.get(group), dict) and list(tree[group]) == ["value"]:
                tree[group] = tree[group]["value"]
        return Composed(tree, own["runtime"]["choices"], own)

    def _check_hydras_part(self, composed: Composed) -> None:
        """Hydra launches nothing here, so most of its own settings would be ignored."""
        is_optuna = composed.choices.get("hydra/sweeper") == "optuna"
        plain = dict(leaves(self.compose(("hydra/sweeper=optuna",) * is_optuna).hydra))
        of_sweeper = (key for key in plain if is_optuna and key.startswith("sweeper."))
        heeded = (*_HEEDED, *_FILLED_IN, *of_sweeper)
        for group in ("job_logging", "hydra_logging"):
            heeded += (group,) * (composed.choices.get(f"hydra/{group}") in ("none", "disabled"))
        for key, value in leaves(composed.hydra):
            harmless = (plain.get(key, ()), _ALWAYS.get(key, ()))
            if not key.startswith(heeded) and value not in harmless:
                raise InputError(
                    f"hydra.{key} would have no effect: Hydra only composes the config here. "
                    "Runs go to tracking.uri, files to output, and workers= spreads the runs."
                )


def is_our_option(text: str) -> bool:
    group, _, option = text.partition("=")
    return f"{group}/{option}.yaml" in _our_files()


@functools.cache
def _our_files() -> set[str]:
    return {path.relative_to(CONFIG_DIR).as_posix() for path in CONFIG_DIR.rglob("*.yaml")}


def let_hydra_answer() -> None:
    """Hydra's own entry point, for the flags that only show something."""
    hydra.main(str(CONFIG_DIR), CONFIG_NAME, version_base="1.3")(lambda _: None)()


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, YAMLError, ValueError) as error:
        message = str(error).split("\nConfig search path")[0].strip() or str(error.__cause__)
        if message.startswith("Could not override 'hydra."):
            message = (
                f"{first_line(message)} Of Hydra's own settings, mode, searchpath and "
                "sweeper.params take effect here and, with hydra/sweeper=optuna, "
                "sweeper.n_trials, sweeper.n_jobs and sweeper.folds."
            )
        raise InputError(f"The config cannot be composed: {message}") from error

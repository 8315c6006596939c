"""Hydra's composer on this package's config groups, with errors that name the cause."""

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
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from ssl_exp.errors import InputError, did_you_mean

_PACKAGE = Path(__file__).resolve().parents[1]
#: A wheel has the groups inside the package; a checkout has them beside it.
CONFIG_DIR = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
CONFIG_NAME = "config"


class Composed(NamedTuple):
    """A config not yet resolved, the options chosen, and the sweep that it asks for."""

    tree: dict[str, Any]
    choices: dict[str, str | None]
    sweep: dict[str, Any]


class Composer:
    def __init__(self, config_dir: str | None, overrides: Sequence[str]) -> None:
        self._more_paths = [text for text in overrides if text.startswith("hydra.searchpath=")]
        self.loader = GlobalHydra.instance().config_loader()
        self.compose = functools.cache(self._compose)
        self.options = functools.cache(self._options)
        if config_dir is not None:
            if not Path(config_dir).is_dir():
                raise InputError(f"--config-dir: there is no folder {config_dir!r}.")
            uri = f"file://{Path(config_dir).resolve()}"
            path = self.loader.get_search_path()
            path.prepend("command-line", uri, anchor=SearchPathQuery(provider="schema"))
            self.loader.repository.initialize_sources(path)  # type: ignore[attr-defined]

    def _options(self, group: str) -> list[str]:
        """Empty if `group` is a plain key."""
        if not group.replace("/", "_").isidentifier():
            return []
        primary = CONFIG_NAME if self._more_paths else None
        with _plain_errors():
            return self.loader.get_group_options(
                group, ObjectType.CONFIG, primary, self._more_paths
            )

    def check_option(self, group: str, option: str) -> None:
        options = self.options(group)
        if option not in options:
            raise InputError(
                f"{group} has no option {option!r}.{did_you_mean(option, options)} "
                f"Its options are: {', '.join(options)}."
            )

    def options_with(self, key: str) -> list[str]:
        """The choices, such as `dataset=file`, whose own file has the dotted `key`."""
        group, _, name = key.partition(".")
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

    def _load(self, group: str, option: str) -> Any:
        path = f"{group}/{option}"
        source = next((s for s in self.loader.get_sources() if s.is_config(path)), None)
        with _plain_errors():
            return source and source.load_config(path)

    def _compose(self, overrides: tuple[str, ...]) -> Composed:
        with _plain_errors():
            config = hydra.compose(CONFIG_NAME, list(overrides), return_hydra_config=True)
        tree: Any = OmegaConf.to_container(config)
        own = tree.pop("hydra")
        return Composed(tree, own["runtime"]["choices"], own["sweeper"].get("params") or {})


def let_hydra_answer() -> None:
    """Hydra's own entry point, for the flags that only show something."""
    hydra.main(str(CONFIG_DIR), CONFIG_NAME, version_base="1.3")(lambda _: None)()


@contextmanager
def composer(config_dir: str | None, overrides: Sequence[str]) -> Iterator[Composer]:
    """A caller's own Hydra state, as in a notebook or a Hydra program, is put back afterwards."""
    state = GlobalHydra.instance()
    theirs, state.hydra = state.hydra, None
    try:
        with hydra.initialize_config_dir(str(CONFIG_DIR), version_base="1.3"):
            yield Composer(config_dir, overrides)
    finally:
        GlobalHydra.instance().hydra = theirs


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, YAMLError, ValueError) as error:
        message = str(error).split("\nConfig search path")[0].strip()
        raise InputError(f"The config cannot be composed: {message}") from error

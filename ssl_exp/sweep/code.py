"""A digest of the code that computes a run, so that changed code never gets an old result."""

import functools
import inspect
import sys
import sysconfig
from importlib import metadata
from pathlib import Path
from types import ModuleType

from ssl_exp.components import locate
from ssl_exp.memo import fingerprint

_PACKAGE = Path(__file__).resolve().parents[1]
_COMPUTING = (
    "arrays.py",
    "memo.py",
    "components.py",
    "seeds.py",
    "config/recipe.py",
    *(f"{part}/**/*.py" for part in ("cells", "io", "encoding", "data", "geometry", "learning")),
    *(f"{part}/**/*.py" for part in ("evaluation", "methods", "queries", "tuning")),
)
_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "optuna")
_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


@functools.cache
def package_hash() -> str:
    """This package's computing modules, with any line endings, and the libraries' versions."""
    files = [path for pattern in _COMPUTING for path in sorted(_PACKAGE.glob(pattern))]
    sources = [path.read_text(encoding="utf-8") for path in files]
    return fingerprint(sources, [metadata.version(name) for name in _LIBRARIES])[:16]


def foreign(targets: set[str]) -> tuple[str, ...]:
    """The targets that `package_hash` does not cover."""
    return tuple(sorted(name for name in targets if not name.startswith(("ssl_exp.", "sklearn."))))


def code_hash(foreign_targets: tuple[str, ...]) -> str:
    if not foreign_targets:
        return package_hash()
    return fingerprint(package_hash(), [_source_of(name) for name in foreign_targets])[:16]


def _source_of(name: str) -> list[str | bytes]:
    """The target's module, the user's own modules that it uses, and its package's version."""
    target = locate(name)
    module = sys.modules[target.__module__]
    if not getattr(module, "__file__", None):  # defined in a notebook
        import cloudpickle

        return [cloudpickle.dumps(target)]
    modules = [module]
    for current in modules:
        used = (inspect.getmodule(member) for member in list(vars(current).values()))
        modules += dict.fromkeys(m for m in used if m and m not in modules and _is_users(m))
    package = sys.modules[module.__name__.partition(".")[0]]
    version = str(getattr(package, "__version__", ""))
    return [version, *(Path(str(found.__file__)).read_bytes() for found in modules)]


def _is_users(module: ModuleType) -> bool:
    file = getattr(module, "__file__", None)
    return bool(file) and not str(file).startswith((*_INSTALLED, str(_PACKAGE)))

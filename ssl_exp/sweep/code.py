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
#: What only asks for runs, moves them about, or shows them. Any other module counts as computing.
_NOT_COMPUTING = (
    "__",
    "api",
    "console",
    "config",
    "sweep",
    "tasks",
    "tracking",
    "report",
    "labeler",
    "labeling",
    "annotate",
)
_COMPUTING_AMONG_THEM = ("config/recipe.py", "sweep/worker.py")
_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "optuna")
_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


@functools.cache
def package_hash() -> str:
    """This package's computing modules, with any line endings, and the libraries' versions."""
    names = sorted(path.relative_to(_PACKAGE).as_posix() for path in _PACKAGE.rglob("*.py"))
    files = [*(n for n in names if not n.startswith(_NOT_COMPUTING)), *_COMPUTING_AMONG_THEM]
    sources = [(_PACKAGE / name).read_text(encoding="utf-8") for name in files]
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

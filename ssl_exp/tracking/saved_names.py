"""The names by which a saved model refers to classes, and which of them it may refer to.

Each part of the package that has fitted classes lists them in its `saved.py`, in `NAMES`. A key is
what models call the class, so it is never changed or removed. Its value is either

- the class, which may then be moved or renamed freely, or
- once the class's attributes have changed, a function from the old attributes (a dict) to today's
  object. The changed class is listed under a new key.

Any other class is known by its import path.
"""

import importlib
import inspect
import os
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from ssl_exp.errors import InputError

PARTS = ("encoding", "learning", "methods.auto", "methods")
TRUST_VARIABLE = "SSL_EXP_TRUSTED_TYPES"
#: Where classes are trusted. scikit-learn's compiled losses call their module `_loss`.
TRUSTED_MODULES = (
    *(f"ssl_exp.{part}." for part in ("cells", "geometry", *PARTS)),
    *("sklearn.", "_loss.", "scipy.sparse.", "numpy.random.", "datetime."),
)
PLAIN_DATA = {
    *(f"builtins.{name}" for name in ("bool", "int", "float", "complex", "str", "object")),
    *(f"builtins.{name}" for name in ("list", "tuple", "dict", "set", "frozenset")),
    *(f"builtins.{name}" for name in ("bytes", "bytearray", "range", "slice")),
    *(f"collections.{name}" for name in ("Counter", "OrderedDict", "defaultdict")),
    *(f"numpy.{kind.__name__}" for kind in np.sctypeDict.values()),
    "numpy.dtype",
}
#: The functions with which compiled classes of those modules make an empty instance.
CONSTRUCTORS = ("newObj", "__pyx_unpickle_", "__randomstate_", "__generator_", "__bit_generator_")


def declared() -> Iterator[tuple[str, Callable[..., Any]]]:
    for part in PARTS:
        yield from importlib.import_module(f"ssl_exp.{part}.saved").NAMES.items()


def name_of(named: Any) -> str:
    """The name of a class or function. A name with no dot is one that a `saved.py` declares."""
    module = getattr(named, "__module__", None) or "scipy.special"  # its ufuncs name none
    if module.startswith("ssl_exp."):
        for name, kind in declared():
            if kind is named:
                return name
    path = f"{module}.{getattr(named, '__qualname__', named.__name__)}"
    if _imported(path) is not named:
        raise TypeError(f"{path} cannot be imported")
    return path


def trusted(names: Iterable[str]) -> dict[str, Any]:
    """What each name stands for. Nothing foreign is imported unless the user has listed it."""
    names = list(names)
    if foreign := [name for name in names if "." in name and not is_trusted(name)]:
        raise InputError(
            "The model holds code that is not part of ssl_exp or scikit-learn. If you trust it, "
            f"set {TRUST_VARIABLE}={','.join(foreign)}"
        )
    found = {name: _imported(name) if "." in name else declared_as(name) for name in names}
    if missing := [name for name, named in found.items() if named is None]:
        raise InputError(
            f"The model needs {', '.join(missing)}, which cannot be imported. Its requirements.txt "
            "lists the versions that it was made with."
        )
    return found


def declared_as(name: str) -> Callable[..., Any] | None:
    return next((kind for key, kind in declared() if key == name), None)


def is_trusted(name: str) -> bool:
    """By the true module: what a trusted module merely imports is not trusted."""
    if name in PLAIN_DATA or name in os.environ.get(TRUST_VARIABLE, "").split(","):
        return True
    if name.rpartition(".")[0] in ("numpy", "scipy.special"):
        return isinstance(_imported(name), np.ufunc)
    if not name.startswith(TRUSTED_MODULES):
        return False
    if (found := _imported(name)) is None:
        return True  # reported as missing
    return f"{getattr(found, '__module__', '')}.".startswith(TRUSTED_MODULES) and (
        inspect.isclass(found) or getattr(found, "__name__", "").startswith(CONSTRUCTORS)
    )


def _imported(path: str) -> Any:
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError):
        return None

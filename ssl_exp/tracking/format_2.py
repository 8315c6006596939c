"""Fitted objects as a zip of JSON and raw arrays, which can be opened without running its code.

skops does the same, but takes 0.7 s to import and as long again for a forest.

In the JSON, a number, text, flag or null is itself, and anything else is `[kind, ...]`.
"""

import copyreg
import inspect
import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from ssl_exp import __version__
from ssl_exp.errors import InputError
from ssl_exp.tracking.saved_names import name_of, trusted

#: Raised only with a change that older releases cannot read. Every earlier format stays readable.
FORMAT = 2
OBJECTS, ARRAYS = "objects.json", "arrays.bin"
CONTAINERS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}


def dumps(root: Any) -> tuple[bytes, list[Any]]:
    """The file's content, and every object that is in it."""
    writer = _Writer()
    tree = writer.write(root)
    names = sorted(writer.names.values())
    document = {"format": FORMAT, "version": __version__, "names": names, "root": tree}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(OBJECTS, json.dumps(document, separators=(",", ":")))
        archive.writestr(ARRAYS, writer.arrays.getvalue())
    return content.getvalue(), [value for _, value in writer.seen.values()]


def load(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        document = json.loads(archive.read(OBJECTS))
        if document["format"] > FORMAT:
            raise InputError(
                f"The model needs ssl_exp {document['version']}; this is {__version__}."
            )
        return _Reader(trusted(document["names"]), archive.read(ARRAYS)).read(document["root"])


def restored(kind: Any, state: Any) -> Any:
    """An object from its attributes. `kind` is its class, or the upgrade of an earlier class."""
    if not inspect.isclass(kind):
        return kind(state)
    instance = kind.__new__(kind)
    _set_state(instance, state)
    return instance


class _Writer:
    def __init__(self) -> None:
        self.arrays = io.BytesIO()
        self.names: dict[Any, str] = {}
        #: Holding the objects keeps their ids from being used again.
        self.seen: dict[int, tuple[int, Any]] = {}

    def write(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (bool, int, float, str):
            return value
        if kind in CONTAINERS.values():
            return [kind.__name__, *map(self.write, value)]
        if kind is dict:
            return ["dict", *([self.write(key), self.write(item)] for key, item in value.items())]
        if kind is bytes:
            return ["bytes", self.arrays.tell(), self.arrays.write(value)]
        if isinstance(value, np.generic):
            return ["scalar", self.write(np.asarray(value))]
        if inspect.isclass(value) or inspect.isfunction(value) or isinstance(value, np.ufunc):
            return ["name", self._name(value)]
        if id(value) in self.seen:
            return ["same", self.seen[id(value)][0]]
        number = len(self.seen)
        self.seen[id(value)] = number, value
        node, *content = self._content(value)
        return [node, number, *content]

    def _content(self, value: Any) -> list[Any]:
        if isinstance(value, np.dtype):
            return ["dtype", self.write(dtype_to_descr(value))]
        if type(value) is np.ndarray:
            order: Any = "F" if np.isfortran(value) else "C"
            if value.dtype == object:
                return ["objects", value.shape, *map(self.write, value.flat)]
            if value.dtype.hasobject:
                raise TypeError(f"an array of {value.dtype} cannot be saved")
            content = self.write(value.tobytes(order))
            return ["array", value.shape, order, self.write(value.dtype), content]
        # Python's own protocol for copying: how to make the object, and what to fill it with.
        reduced: Any = (*value.__reduce_ex__(4), None, None, None)
        maker, arguments, state, items, pairs = reduced[:5]
        node = "call"
        if maker is copyreg.__newobj__:  # type: ignore[attr-defined]
            node, maker, arguments = "new", arguments[0], arguments[1:]
        content = (arguments, state, list(items or ()), list(pairs or ()))
        return [node, self._name(maker), *map(self.write, content)]

    def _name(self, named: Any) -> str:
        if named not in self.names:
            self.names[named] = name_of(named)
        return self.names[named]


class _Reader:
    def __init__(self, named: dict[str, Any], arrays: bytes) -> None:
        self.named, self.arrays = named, arrays
        self.seen: dict[int, Any] = {}

    def read(self, node: Any) -> Any:
        value: Any
        match node:
            case ["dict", *pairs]:
                return {self.read(key): self.read(item) for key, item in pairs}
            case [kind, *items] if kind in CONTAINERS:
                return CONTAINERS[kind](map(self.read, items))
            case ["bytes", start, length]:
                return self.arrays[start : start + length]
            case ["scalar", array]:
                return self.read(array)[()]
            case ["name", name]:
                return self.named[name]
            case ["same", number]:
                return self.seen[number]
            case ["dtype", number, description]:
                value = descr_to_dtype(self.read(description))
            case ["objects", number, shape, *items]:
                value = np.fromiter(map(self.read, items), object, len(items)).reshape(shape)
            case ["array", number, shape, order, dtype, content]:
                flat = np.frombuffer(bytearray(self.read(content)), self.read(dtype))
                value = flat.reshape(shape, order=order)
            case ["new" | "call" as how, number, name, arguments, state, items, pairs]:
                maker, arguments = self.named[name], self.read(arguments)
                if how == "new" and not inspect.isclass(maker):
                    value = maker(self.read(state) or arguments)
                else:
                    # Known before its attributes are read, since they may refer back to it.
                    value = maker.__new__(maker, *arguments) if how == "new" else maker(*arguments)
                    self.seen[number] = value
                    _set_state(value, self.read(state))
                    for item in self.read(items):
                        value.append(item)
                    for key, item in self.read(pairs):
                        value[key] = item
            case list():
                raise ValueError(f"{node[:1]} is no kind of value")
            case _:
                return node
        self.seen[number] = value
        return value


def _set_state(instance: Any, state: Any) -> None:
    if state is None:
        return
    if hasattr(instance, "__setstate__"):
        instance.__setstate__(state)
        return
    for attributes in state if isinstance(state, tuple) else (state,):  # the second are slots
        for name, value in (attributes or {}).items():
            object.__setattr__(instance, name, value)

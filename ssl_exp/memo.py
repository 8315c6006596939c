"""Pure functions that are computed once for all the runs that need them.

A call's key is the function's name plus the content of its arguments. Outside `Memory.in_use`,
a `@shared` function is a plain function, and nothing is hashed or kept.
"""

import dataclasses
import functools
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, ParamSpec, TypeVar

import numpy as np
import xxhash
from cachetools import LRUCache
from scipy import sparse

P = ParamSpec("P")
R = TypeVar("R")

#: The CPU seconds of each shared call that went into a result, without those of its inner calls.
Costs = dict[str, float]


def fingerprint(*values: Any) -> str:
    """A digest of arrays, scalars and containers of them. An object's own `key` stands for it."""
    digest = xxhash.xxh3_128()
    _feed(digest, values)
    return digest.hexdigest()


def _feed(digest: xxhash.xxh3_128, value: Any) -> None:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | bytes | int | float):
        digest.update(f"{value!r},".encode())
    elif isinstance(value, np.ndarray) and value.dtype != object:
        digest.update(f"{value.dtype}{value.shape}".encode())
        digest.update(np.ascontiguousarray(value).data)
    elif isinstance(value, tuple) and len(value) > 99 and set(map(type, value)) == {str}:
        digest.update(repr(value).encode())
    elif isinstance(value, tuple | list):
        digest.update(f"[{len(value)}".encode())
        for item in value:
            _feed(digest, item)
    elif isinstance(value, Mapping):
        _feed(digest, ("mapping", sorted(value.items())))
    elif sparse.issparse(value):
        rows = value.tocsr()
        _feed(digest, ("sparse", rows.shape, rows.indptr, rows.indices, rows.data))
    elif hasattr(value, "key"):
        _feed(digest, value.key)
    elif dataclasses.is_dataclass(value):
        _feed(digest, [getattr(value, field.name) for field in dataclasses.fields(value)])
    else:
        raise TypeError(f"A {type(value).__name__} cannot be part of a key.")


def _size(value: Any, seen: dict[int, Any]) -> int:
    """Roughly the bytes that `value` keeps alive."""
    if id(value) in seen or callable(value):
        return 0
    seen[id(value)] = value
    if isinstance(value, np.ndarray):
        return value.nbytes
    if hasattr(value, "memory_usage"):
        return int(np.sum(value.memory_usage()))
    if isinstance(value, Mapping):
        parts = list(value.values())
    elif isinstance(value, tuple | list):
        parts = list(value)
    elif hasattr(value, "node_count"):  # scikit-learn's trees hold their arrays in C
        parts = [value.__getstate__()]
    else:
        parts = list(getattr(value, "__dict__", {}).values())
    return sys.getsizeof(value) + sum(_size(part, seen) for part in parts)


class _Entry(NamedTuple):
    value: Any
    costs: Costs


@dataclasses.dataclass
class Meter:
    """The CPU time of a piece of work, as if nothing had been remembered beforehand."""

    costs: Costs = dataclasses.field(default_factory=dict)
    seconds_in_shared_calls: float = 0.0
    own_seconds: float = 0.0

    @property
    def seconds(self) -> float:
        return self.own_seconds + sum(self.costs.values())


class Memory:
    """The most recently used results, up to about `max_bytes`."""

    def __init__(self, max_bytes: int = 250 * 2**20) -> None:
        self._entries: LRUCache[str, _Entry] = LRUCache(
            max_bytes, getsizeof=lambda entry: _size(entry.value, {})
        )
        self._meter = Meter()

    @contextmanager
    def in_use(self) -> Iterator[Meter]:
        """Let `@shared` functions use this memory, and time the block."""
        token = _memory.set(self)
        outer, meter = self._meter, Meter()
        self._meter = meter
        start = time.thread_time()
        try:
            yield meter
        finally:
            elapsed = time.thread_time() - start
            meter.own_seconds = elapsed - meter.seconds_in_shared_calls
            outer.seconds_in_shared_calls += elapsed
            self._meter = outer
            _memory.reset(token)

    def recall(self, key: str, compute: Callable[[], R]) -> R:
        entry = self._entries.get(key)
        if entry is None:
            with self.in_use() as meter:
                value = compute()
            entry = _Entry(value, {**meter.costs, key: meter.own_seconds})
            if _size(value, {}) <= self._entries.maxsize:
                self._entries[key] = entry
        self._meter.costs.update(entry.costs)
        return entry.value


_memory: ContextVar[Memory | None] = ContextVar("memory", default=None)


def shared(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a pure function whose result is worth keeping. Callers must not change that result."""
    name = f"{function.__module__}.{function.__qualname__}"

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        memory = _memory.get()
        if memory is None:
            return function(*args, **kwargs)
        return memory.recall(fingerprint(name, args, kwargs), lambda: function(*args, **kwargs))

    return call

"""Texts as vectors. Each is computed once, and kept on disk under a hash of its text."""

import hashlib
import os
import sqlite3
import warnings
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from ssl_exp.encoding.progress import Bar
from ssl_exp.encoding.text_model import TextModel, find_model
from ssl_exp.errors import InputError

#: Vectors are saved this many at a time, so an interrupted embedding goes on where it stopped.
SAVED_AT_ONCE = 256


def embed(texts: Iterable[str], model: str, digest: str) -> list[NDArray[np.float32] | None]:
    """Each text's vector; None for a blank. The model must have the content `digest`."""
    texts = list(texts)
    key_of = {text: _key(text) for text in texts if text}
    cache = VectorCache(digest)
    vectors = cache.read(list(key_of.values()))
    if new := [text for text, key in key_of.items() if key not in vectors]:
        pinned, unsaved = _pinned_model(model, digest), {}
        with Bar(desc="Embedding texts", total=len(new), unit=" texts") as bar:
            for positions, batch in pinned.embed(new):
                for position, vector in zip(positions, batch.astype("<f4"), strict=True):
                    unsaved[key_of[new[position]]] = vector.tobytes()
                bar.update(len(positions))
                if len(unsaved) >= SAVED_AT_ONCE:
                    cache.write(unsaved)
                    vectors |= unsaved
                    unsaved.clear()
        cache.write(unsaved)
        vectors |= unsaved
    return [np.frombuffer(vectors[key_of[text]], "<f4") if text else None for text in texts]


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def _pinned_model(name: str, digest: str) -> TextModel:
    """A model's folder may have moved with its project: then it is in the working folder."""
    path = Path(name)
    moved = path.is_absolute() and not path.exists() and Path(path.name).is_dir()
    model = find_model(path.name if moved else name)
    if model.digest != digest:
        raise InputError(
            f"The text model {model.name} has changed since the encoder was fitted, and would give "
            "other vectors. Put the earlier files back, or train again."
        )
    return model


class VectorCache:
    """One model's vectors in an SQLite file. If that cannot be used, work goes on without it."""

    def __init__(self, digest: str) -> None:
        folder = os.environ.get("SSL_EXP_CACHE") or user_cache_path("ssl_exp")
        self.path = Path(folder).expanduser() / "vectors" / f"{Path(digest).name}.sqlite"

    def read(self, keys: list[bytes]) -> dict[bytes, bytes]:
        parts = (keys[start : start + 900] for start in range(0, len(keys), 900))
        query = "SELECT key, vector FROM vectors WHERE key IN ({})"
        return dict(self._run((query.format(",".join("?" * len(part))), part) for part in parts))

    def write(self, vectors: dict[bytes, bytes]) -> None:
        self._run(("INSERT OR IGNORE INTO vectors VALUES (?, ?)", row) for row in vectors.items())

    def _run(self, statements: Iterable[tuple[str, Iterable[bytes]]]) -> list[tuple[bytes, bytes]]:
        try:
            # Private, since a vector tells much about its text.
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=60)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
                return [row for sql, ask in statements for row in database.execute(sql, list(ask))]
        except (OSError, sqlite3.Error) as error:
            warnings.warn(f"Texts are embedded anew each time: {self.path}: {error}.", stacklevel=1)
            return []

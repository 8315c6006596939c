"""A task's output folder, in which nothing that a person made or edited is lost."""

import errno
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ssl_exp.errors import InputError
from ssl_exp.io.atomic import write_atomically

EARLIER = "earlier"
ADVICE = {
    errno.ENOSPC: " The disk is full. Make room, and run the same command again.",
    errno.EDQUOT: " Your disk quota is used up. Make room, and run the same command again.",
    errno.EACCES: " If a spreadsheet has it open, close it there, and run the same command again.",
}


def as_path(setting: Any) -> Path | None:
    return None if setting is None else Path(str(setting)).expanduser()


def output_folder(setting: Any, names: Iterable[str], source: Path | None) -> Path:
    """The folder, once it is known that writing `names` there can work and harms no input."""
    folder = as_path(setting)
    if folder is None:
        raise InputError("Name a folder for the results: output=FOLDER.")
    with writing_to(folder):
        for path in (folder, *(folder / name for name in names)):
            if source and path.is_file() and source.is_file() and path.samefile(source):
                raise InputError(
                    f"output={folder} would overwrite the input {source}. Choose another folder."
                )
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"output={folder}: {nearest} is not a folder that can be written to.")
    return folder


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = ADVICE.get(error.errno or 0, "")
        raise InputError(f"A file in {folder} cannot be written: {error}.{advice}") from error


@contextmanager
def replacing(
    folder: Path, names: Iterable[str], task: str, say: Callable[[str], None]
) -> Iterator[None]:
    """Around writing the files `names`: any that is not as `task` left it is copied first."""
    paths, ledger = [folder / name for name in names], folder / f".written-by-{task}"
    with writing_to(folder):
        ours = ledger.read_text().split() if ledger.exists() else []
        for path in paths:
            if path.exists() and _digest(path) not in ours:
                say(f"{path} is replaced, and not read; your version is kept as {keep_copy(path)}.")
        yield
        write_atomically(
            ledger, "\n".join(_digest(path) for path in paths if path.exists()).encode()
        )


def keep_copy(path: Path) -> Path | None:
    """A numbered copy in the folder `earlier` beside it, unless there is an equal one."""
    if not path.exists():
        return None
    content, number = path.read_bytes(), 1
    while (copy := path.parent / EARLIER / f"{path.stem}-{number}{path.suffix}").exists():
        if copy.read_bytes() == content:
            return copy
        number += 1
    write_atomically(copy, content)
    return copy


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

"""From a path to the bytes of one table."""

import gzip
import io
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from ssl_exp.errors import InputError, did_you_mean
from ssl_exp.io.limits import LIMITS, check_limit

BYTES = "bytes, unpacked"
TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".data", ".xlsx", ".parquet", ".libsvm", ".svm"}
TABLE_SUFFIXES |= {".xls", ".arff", ".dat", ".jsonl"}
XLS = b"\xd0\xcf\x11\xe0"
#: RuntimeError is how zipfile reports a password, or a method of compression that it lacks.
DAMAGED_ZIP = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


def unpack(path: Path, table: str | None) -> tuple[bytes, list[str]]:
    """The file, or the table that it holds as an archive, and notes on the choice."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    if not path.is_file():
        beside = [file.name for file in path.parent.glob("*")]
        raise InputError(f"There is no file {path}.{did_you_mean(path.name, beside)}")
    try:
        check_limit(BYTES, path.stat().st_size)
        content = path.read_bytes()
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(LIMITS[BYTES] + 1)
            check_limit(BYTES, len(content))
        elif content.startswith(b"PK") and zipfile.is_zipfile(path) and not is_workbook(content):
            return _unzip(zipfile.ZipFile(io.BytesIO(content)), table)
    except DAMAGED_ZIP as error:
        raise InputError(f"{path} cannot be read: {error}") from error
    return content, []


def is_workbook(content: bytes) -> bool:
    file = io.BytesIO(content)
    if content.startswith(b"PK") and zipfile.is_zipfile(file):
        return "xl/workbook.xml" in zipfile.ZipFile(file).namelist()
    return content.startswith(XLS)


def _unzip(archive: zipfile.ZipFile, table: str | None) -> tuple[bytes, list[str]]:
    paths = {
        member: PurePosixPath(member.filename)
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    }
    if not paths:
        raise InputError("The zip archive holds no file.")
    tables = [member for member, path in paths.items() if path.suffix.lower() in TABLE_SUFFIXES]
    tables = tables or list(paths)
    names = ", ".join(paths[member].name for member in tables[:10])
    if table is not None and len(paths) > 1:
        tables = [member for member, path in paths.items() if table in (str(path), path.name)]
        if not tables:
            raise InputError(f"The zip archive has no {table!r} (dataset.table). It has {names}.")
    chosen = max(tables, key=lambda member: member.file_size)
    check_limit(BYTES, chosen.file_size)
    note = f"Read the largest of the archive's tables ({names}); dataset.table picks another."
    return archive.read(chosen), [note] if len(tables) > 1 else []

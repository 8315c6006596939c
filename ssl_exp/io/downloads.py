"""The folder of downloaded data sets."""

import http.client
import os
import urllib.request
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from ssl_exp.errors import InputError
from ssl_exp.io.atomic import write_atomically
from ssl_exp.io.output import writing_to

TIMEOUT_SECONDS = 10


def data_folder() -> Path:
    return Path(os.environ.get("SSL_EXP_DATA") or user_cache_path("ssl_exp")).expanduser().resolve()


def cached_download(name: str, url: str, unpack: Callable[[bytes], bytes]) -> bytes:
    """`unpack` of the file `name`, which is downloaded if it is absent.

    `unpack` raises a ValueError for a damaged file, and such a download is not kept.
    """
    path = data_folder() / name
    if path.exists():
        try:
            return unpack(path.read_bytes())
        except ValueError as error:
            raise InputError(f"{path} is damaged: {error}. Delete it to get a new copy.") from error
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content = response.read()
        unpacked = unpack(content)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise InputError(
            f"Could not download {url}: {error}. Get that file some other way and save it as "
            f"{path}, or set SSL_EXP_DATA to a folder that holds {name}."
        ) from error
    with writing_to(path.parent):
        write_atomically(path, content)
    return unpacked

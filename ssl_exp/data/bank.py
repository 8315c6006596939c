"""UCI Bank Marketing (Moro, Rita and Cortez, 2014; CC BY 4.0), as the thesis prepares it."""

import hashlib
import io
import zipfile

import numpy as np
import pandas as pd

from ssl_exp.data.groups import copy_groups
from ssl_exp.data.table import Table
from ssl_exp.encoding.unit_range import UnitRangeEncoder
from ssl_exp.io.downloads import cached_download
from ssl_exp.io.unpack import DAMAGED_ZIP

URL = "https://archive.ics.uci.edu/static/public/222/bank+marketing.zip"
SHA256 = "74adfc578bf77a7ff4bb1ba4a9f8709d9e3c6907342959c2c8416847e0afb4d8"
ARCHIVE = "bank-additional.zip"
TABLE = "bank-additional/bank-additional-full.csv"
THESIS_LEAVES_OUT = ("job", "month", "day_of_week")


def load_bank(drop: list[str] | None = None, url: str = URL, sha256: str = SHA256) -> Table:
    """The rows without `unknown`, in date order; they encode to the thesis's 24 columns."""
    text = cached_download(ARCHIVE, url, lambda archive: _checked_table(archive, sha256))
    frame = pd.read_csv(io.BytesIO(text), sep=";", na_values="unknown").dropna(ignore_index=True)
    codes = (frame.pop("y") == "yes").to_numpy(np.intp)
    features = frame.drop(columns=[*THESIS_LEAVES_OUT, *(drop or [])])
    return Table(features, codes, ("no", "yes"), UnitRangeEncoder(), groups=copy_groups(features))


def _checked_table(content: bytes, sha256: str) -> bytes:
    """The table from the archive, or from the download that wraps it.

    The checksum is the table's, because the bytes of the outer archive vary.
    """
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if ARCHIVE in archive.namelist():
            archive = zipfile.ZipFile(io.BytesIO(archive.read(ARCHIVE)))
        text = archive.read(TABLE)
    except (*DAMAGED_ZIP, KeyError) as error:
        raise ValueError(f"it is not a zip archive with an intact {TABLE}") from error
    if hashlib.sha256(text).hexdigest() != sha256:
        raise ValueError(f"the checksum of {TABLE} is wrong")
    return text

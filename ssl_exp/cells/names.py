"""Finding a column by its name, however that is spelled."""

from collections.abc import Iterable, Sequence

from ssl_exp.cells.values import fold
from ssl_exp.errors import InputError, did_you_mean


def unique_names(header: Iterable[str]) -> list[str]:
    """Names without outer spaces; blank and repeated ones get the names that pandas gives them."""
    names: dict[str, None] = {}
    for position, typed in enumerate(header):
        name = base = typed.strip() or f"Unnamed: {position}"
        repeats = 0
        while name in names:
            repeats += 1
            name = f"{base}.{repeats}"
        names[name] = None
    return list(names)


def match_column(wanted: object, names: Sequence[str]) -> str | None:
    """The column of that name, or the only one that differs from it in spelling alone."""
    if str(wanted) in names:
        return str(wanted)
    alike = [name for name in names if name_key(name) == name_key(str(wanted))]
    return alike[0] if len(alike) == 1 else None


def find_column(wanted: str | int, names: Sequence[str], setting: str) -> str:
    """The column that a setting names, or gives by its 0-based position."""
    if (name := match_column(wanted, names)) is not None:
        return name
    if str(wanted).removeprefix("-").isdecimal() and -len(names) <= int(wanted) < len(names):
        return names[int(wanted)]
    listed = ", ".join(repr(name[:40]) for name in names[:12]) + ", ..." * (len(names) > 12)
    raise InputError(
        f"There is no column {wanted!r} ({setting}).{did_you_mean(str(wanted), names)} "
        f"The columns are {listed}."
    )


def name_key(name: str) -> str:
    return fold(name).replace("_", "").replace(" ", "")

"""The error for input that the user can put right."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The command line shows its message alone, with no traceback."""


def did_you_mean(typed: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, naming the nearest choice; empty if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(typed.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def first_line(message: object) -> str:
    """What to show of another library's error or warning."""
    return next(iter(str(message).strip().splitlines()), "")


def listed(names: Iterable[str], most: int = 12) -> str:
    """Such as "a, b and c" or, of too many, "a, b and 7 more"."""
    items = list(names)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))

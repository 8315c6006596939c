"""What a labeling remembers from round to round, beside its answers."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from ssl_exp.errors import InputError
from ssl_exp.io.atomic import write_atomically


@dataclass
class Progress:
    """The content of progress.json.

    Attributes
    ----------
    positive : str or None
        The positive class, once it has been chosen.
    rounds : list of dict
        Each round's `n_labeled` and, if it had an estimate, `metric`, `score`, `low` and `high`.
    skipped : list of str
        The digests of rows drawn at random that were passed over between answered ones.
    settings : dict
        The `target`, the `overrides` and the `dataset` settings with which `Labeler.open` goes on.
    """

    positive: str | None = None
    rounds: list[dict[str, Any]] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Progress":
        try:
            stored = json.loads(path.read_bytes()) if path.exists() else {}
            return cls(**{f.name: stored[f.name] for f in fields(cls) if f.name in stored})
        except (ValueError, TypeError) as error:
            raise InputError(
                f"{path} is damaged ({error}). Delete it: it holds no answers."
            ) from error

    def write(self, path: Path) -> None:
        write_atomically(path, json.dumps(asdict(self), indent=1, default=str).encode())

    def record(self, figures: dict[str, Any]) -> None:
        """A round replaces those that had as many labels or more."""
        earlier = [entry for entry in self.rounds if entry["n_labeled"] < figures["n_labeled"]]
        self.rounds = [*earlier, figures]

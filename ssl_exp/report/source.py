"""What the report needs of a store."""

from typing import Any, Protocol

import pandas as pd


class Source(Protocol):
    def results(self) -> pd.DataFrame:
        """A row per run: `run_id`, `status`, `start_time`, `params.*`, `metrics.*`, `tags.*`."""

    def series(self, name: str) -> pd.DataFrame:
        """`run_id`, `step` and `value` of a metric that runs log more than once."""

    def read_json(self, run_id: str, name: str) -> Any:
        """An artifact of a run."""

"""Labeling a DataFrame in rounds, from Python."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssl_exp.arrays import Rows
from ssl_exp.cells.values import class_key
from ssl_exp.config.arguments import request_of
from ssl_exp.config.recipe import read_recipe
from ssl_exp.data.results import LABEL
from ssl_exp.errors import InputError
from ssl_exp.io.output import output_folder
from ssl_exp.io.sheet import Form
from ssl_exp.labeling import summary
from ssl_exp.labeling.answers import Answer
from ssl_exp.labeling.explain import nearest_labeled
from ssl_exp.labeling.folder import PROGRESS, WRITTEN, Folder
from ssl_exp.labeling.progress import Progress
from ssl_exp.labeling.row_keys import REVIEW, STRATEGY
from ssl_exp.labeling.session import Session, read_table
from ssl_exp.labeling.table_rows import Question
from ssl_exp.settings import check_budget
from ssl_exp.tasks import check_components

#: A stored setting with one of these could run code, so the caller has to repeat it.
RUNS_CODE = re.compile(r"_target_|\$\{|^-|hydra")
BOUNDS = ["value", "low", "high"]


class Labeler:
    """Label the rows of a table in rounds: query, teach, and read the results.

    Parameters
    ----------
    table : DataFrame
        Raw rows with text, categories, dates, blanks and any index. It is not changed.
    target : hashable
        The column of labels. A blank means unlabeled, and every row may be.
    *overrides : str
        Settings as for `task=label`, such as "classifier=forest".
    **settings
        The same as keywords, such as `precision=0.95`. Those of the data set go without their
        prefix: `positive`, `drop`, `text`, `keep`, `group`, `sample`.

    Examples
    --------
    >>> labeler = Labeler(table, target="churn")  # doctest: +SKIP
    >>> rows = labeler.query(50)  # doctest: +SKIP
    >>> labeler.teach(pd.Series("no", index=rows.index)).labels()  # doctest: +SKIP
    """

    def __init__(self, table: pd.DataFrame, target: Any, *overrides: str, **settings: Any) -> None:
        if not isinstance(table, pd.DataFrame):
            raise InputError(f"table must be a pandas DataFrame, not {type(table).__name__}.")
        self._table, self._stored = table.copy(deep=False), {"target": target}
        self._stored |= {"overrides": list(overrides), "keywords": settings}
        usual = request_of(["task=label"]).single()
        of_dataset = {name: settings[name] for name in settings if name in usual["dataset"]}
        direct = {name: settings[name] for name in ("new_classes",) if name in settings}
        typed = [
            f"{name}={'null' if value is None else value}"
            for name, value in settings.items()
            if name not in of_dataset | direct
        ]
        request = request_of(["task=label", *overrides, *typed])
        config = request.single() | direct
        config["dataset"] = config["dataset"] | of_dataset | {"target": target, "path": None}
        self._choices = request.jobs[0].choices
        check_components(read_recipe(config))
        self._session = Session(read_table(config, self._table), config)
        self._session.progress.settings = self._stored
        self._asked: dict[int, Question] = {}
        self._batch: list[Question] = []
        cells = self._session.file.sheet.cells
        own = table.iloc[:, cells.columns.get_loc(self._session.file.target)]
        first = cells[self._session.file.target].reset_index(drop=True).drop_duplicates()
        self._values = {class_key(text): own.iloc[row] for row, text in first.items()}

    @property
    def classes_(self) -> list[Any]:
        """As the table has them. Of two, the positive one is last."""
        return [self._value(name) for name in self._session.classes]

    @property
    def notes_(self) -> list[str]:
        """How the table was read, and which columns were left out."""
        return list(self._session.notes)

    def query(self, budget: float = 50) -> pd.DataFrame:
        """The rows most worth labeling next. Answer them from the top: some are random draws."""
        self._batch = self._session.round().ask(check_budget(budget))
        self._asked |= {question.row: question for question in self._batch}
        return self._table.iloc[[question.row for question in self._batch]]

    def teach(self, answers: pd.Series | dict[Any, Any]) -> "Labeler":
        """Learn `answers`, on the table's index. A blank is no answer, and "?" means "cannot tell".

        An answer for a row that has a label corrects that label.
        """
        if not isinstance(answers, pd.Series | dict):
            raise InputError("answers must be a Series on the index of the rows that they are for.")
        answers, session = pd.Series(answers), self._session
        known = session.file.table.codes >= 0
        found = []
        for row, (name, value) in zip(self._positions(answers.index), answers.items(), strict=True):
            if not pd.isna(value) and str(value).strip():
                is_correction = known[row] or row in session.answers.corrections
                question = self._asked.get(row, Question(row, STRATEGY))
                question = Question(row, REVIEW) if is_correction else question
                found.append(Answer(question, str(value).strip(), place=f"At index {name!r}"))
                self._values.setdefault(class_key(str(value)), value)
        unknown = session.answers.add(found, replace=True)
        session.note_skipped(self._batch)
        if unknown:
            raise session.answers.refusal(unknown)
        return self

    def labels(self) -> pd.DataFrame:
        """`predicted_label`, `confidence`, `label_source` and more, on the table's index."""
        return self._as_in_table(self._session.settled_round().results, LABEL).set_axis(
            self._table.index
        )

    def estimate(self) -> pd.Series:
        """The figures of `task=label`, such as `expected_f1`; one without ground is left out."""
        return pd.Series(summary.figures(self._session.settled_round()))

    def summary(self) -> str:
        """What `task=label` prints: the estimates, or why there are none."""
        return "\n".join(
            summary.sentences(self._session.settled_round(), self._session.progress.rounds)
        )

    def shares(self) -> pd.DataFrame:
        """Each class's share of all rows, with its 95% interval; empty without ground."""
        estimate = self._session.settled_round().estimate
        index = self.classes_ if estimate else []
        return pd.DataFrame(estimate.shares if estimate else [], index=index, columns=BOUNDS)

    def history(self) -> pd.DataFrame:
        """The score of each round whose results were read, by its number of labels."""
        self._session.settled_round()
        return pd.DataFrame(
            self._session.progress.rounds, columns=["n_labeled", "score", "low", "high"]
        )

    def outlook(self) -> pd.Series:
        """What another 100 labels would likely add to the score; empty without ground."""
        gain = self._session.settled_round().outlook
        return pd.Series(gain._asdict() if gain else {}, dtype=float)

    def suspects(self) -> pd.DataFrame:
        """The labels likeliest to be wrong, the likeliest first, on the table's index."""
        found = self._session.round().suspects
        shown = self._as_in_table(found, "current_label", "suggested_label")
        return shown.set_axis(self._table.index[found.index.astype(int)])

    def important_columns(self) -> pd.Series:
        """The columns that move the predictions most, with shares of 1."""
        return self._session.round().importance.copy()

    def confusions(self) -> pd.DataFrame:
        """The likeliest mistakes, with the number of inferred rows that each is expected in."""
        estimate, classes = self._session.settled_round().estimate, self.classes_
        found = summary.confusions(estimate) if estimate else []
        lines = [(classes[true], classes[called], round(count)) for true, called, count in found]
        return pd.DataFrame(lines, columns=["true_label", LABEL, "expected_rows"])

    def nearest_labeled(self, index: Any) -> pd.DataFrame:
        """The labeled rows most like the row with this index, nearest first, with their labels."""
        current = self._session.round()
        row = np.array(self._positions(pd.Series([0], index=[index]).index))
        found = nearest_labeled(current.loop.train, current.labels.labeled, row)[0]
        labels = [self._value(current.classes[code]) for code in current.labels.codes[found]]
        rows = self._table.iloc[found].copy()
        rows.isetitem(
            self._session.file.sheet.cells.columns.get_loc(self._session.file.target), labels
        )
        return rows

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        """`predicted_label` and `confidence` for new raw rows, on their index."""
        current = self._session.settled_round()
        if current.predictor is None:
            raise InputError(summary.why_no_estimate(current))
        with current.workbench.in_use():
            found = current.predictor.predict(current.predictor.read(rows, Form())[1])
        return self._as_in_table(found, LABEL).set_axis(rows.index)

    def save(self, folder: str | Path) -> None:
        """Write the folder that `task=label` writes. Answers that are already in it are kept."""
        from ssl_exp.tasks.label_output import write_round

        with Folder(output_folder(folder, WRITTEN, None), self._session) as opened:
            opened.collect()
            answered = {answer.row for answer in self._session.answers}
            batch = [question for question in self._batch if question.row not in answered]
            current = self._session.settled_round()
            write_round(opened, current, batch, print, choices=self._choices)

    @classmethod
    def open(
        cls, folder: str | Path, table: pd.DataFrame, *overrides: str, **settings: Any
    ) -> "Labeler":
        """Go on with the answers in a folder of `save`, `task=label` or `task=annotate`.

        The folder holds no table, so pass it again. The folder's settings hold, unless `overrides`
        are given; `settings`, `target` among them, outrank those of the same name.
        """
        path = Path(folder).expanduser()
        if not any((path / name).exists() for name in WRITTEN):
            raise InputError(f"{path} is no folder of a labeling.")
        stored = Progress.read(path / PROGRESS).settings
        kept = [] if overrides else stored.get("overrides", [])
        keywords = {k: v for k, v in stored.get("keywords", {}).items() if k not in settings}
        if any(map(RUNS_CODE.search, [*kept, *(f"{k}={v}" for k, v in keywords.items())])):
            raise InputError(
                f"The settings in {path} name code. If you trust them, pass them: {kept}"
            )
        if (target := settings.pop("target", stored.get("target"))) is None:
            raise InputError(f"{path} does not name the column of labels: pass target=.")
        labeler = cls(table, target, *kept, *overrides, **keywords, **settings)
        with Folder(path, labeler._session) as opened:
            opened.collect()
            labeler._batch = opened.batch()
        labeler._asked = {question.row: question for question in labeler._batch}
        return labeler

    def _positions(self, index: pd.Index) -> list[int]:
        """Where the table's index repeats, the rows meant are those of the last query, in order."""
        own = self._table.index
        asked: Rows = np.array([question.row for question in self._batch], np.intp)
        if own.is_unique:
            rows = own.get_indexer(index)
        elif own[asked[: len(index)]].equals(index):
            rows = asked[: len(index)]
        elif own.equals(index):
            rows = np.arange(len(own))
        else:
            rows = np.array([self._only_row(name, asked) for name in index], np.intp)
        if (rows < 0).any():
            raise InputError(f"The table has no row with the index {index[rows < 0][0]!r}.")
        return rows.tolist()

    def _only_row(self, name: Any, asked: Rows) -> int:
        rows = np.flatnonzero(self._table.index.isin([name]))
        rows = rows if len(rows) < 2 else np.intersect1d(rows, asked)
        if len(rows) != 1 and name in self._table.index:
            raise InputError(
                f"Several rows have the index {name!r}. Answer the rows of the last query in their "
                "order, or give the table an index without repeats."
            )
        return int(rows[0]) if len(rows) else -1

    def _value(self, name: str) -> Any:
        return self._values.get(class_key(name), name) if name else None

    def _as_in_table(self, frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
        values = {name: self._value(name) for name in (*self._session.classes, "")}
        return frame.assign(**{c: frame[c].map(values).infer_objects() for c in columns})

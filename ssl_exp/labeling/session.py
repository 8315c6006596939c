"""A table, a person's answers to it so far, and the round that they lead to."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ssl_exp.arrays import UNLABELED
from ssl_exp.cells.values import class_key
from ssl_exp.config.recipe import read_recipe
from ssl_exp.data.file import UserFile, as_list, load_file, read_file
from ssl_exp.encoding.options import settle_encoder
from ssl_exp.errors import InputError, did_you_mean
from ssl_exp.labeling.answers import Answers
from ssl_exp.labeling.progress import Progress
from ssl_exp.labeling.round import Round, Taught
from ssl_exp.labeling.table_rows import Question, TableRows
from ssl_exp.labeling.workbench import Workbench
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.loop import Batch
from ssl_exp.settings import Settings, check_number
from ssl_exp.tuning.study import Studies

#: Where the first answers define the classes, their counts say little, and such a name says more.
AFFIRMATIVE = ("yes", "y", "true", "1", "positive", "pos")


def read_table(config: Settings, frame: pd.DataFrame | None = None) -> UserFile:
    """The user's file, or `frame` in its place. It need not have any label yet."""
    settings = dict(read_recipe(config).dataset)
    if settings.pop("_target_") != f"{load_file.__module__}.{load_file.__name__}":
        raise InputError(f"task={config['task']} reads your own file: use dataset=file.")
    if frame is not None:
        settings["path"] = frame
    return read_file(**settings, classes_may_be_missing=True)


class Session:
    """The state behind `task=label`, `task=annotate` and `Labeler`.

    Change `answers`, and call `round` again.

    Attributes
    ----------
    name : str
        The table's.
    notes : list of str
        How it was read.
    rows : TableRows
    answers : Answers
    progress : Progress
    """

    def __init__(self, file: UserFile, config: Settings) -> None:
        recipe = read_recipe(config)
        encoder, notice = settle_encoder(file.table.encoder, recipe.encoder)
        self.file, self.config, self.recipe = file, config, replace(recipe, encoder=encoder)
        self.notes = [*file.table.notes, *[notice] * bool(notice)]
        path = recipe.dataset["path"]
        self.name = "a DataFrame" if path is None else Path(str(path)).name
        check_number("precision", config.get("precision"), optional=True, above=0, below=1)
        dataset = self.recipe.dataset
        self.rows = TableRows(file, dataset.get("day_first"))
        new_classes, markers = as_list(config.get("new_classes")), as_list(dataset.get("unlabeled"))
        self.answers = Answers(file.table.classes, new_classes, markers)
        self.progress = Progress()
        self.workbench = Workbench(file.table, self.recipe, Studies())
        self._round = functools.lru_cache(1)(self._new_round)

    @property
    def classes(self) -> tuple[str, ...]:
        """Of two, the positive one is last."""
        classes = self.answers.classes
        if len(classes) != 2:
            return classes
        positive = self._chosen_positive(classes) or self._default_positive(classes)
        return tuple(sorted(classes, key=lambda name: name == positive))

    def round(self) -> Round:
        """The round of the answers so far. It learns when it is first asked for a result."""
        return self._round(self.classes, tuple(self.answers), tuple(self.progress.skipped))

    def settled_round(self) -> Round:
        """`round`, with the positive class fixed from now on, and its score in `progress`."""
        current = self.round()
        if len(classes := current.classes) == 2:
            is_guess = len(self.file.table.classes) == 2 and not self._chosen_positive(classes)
            self.progress.positive = classes[0 if is_guess and current.positive_is_common else 1]
            current = self.round()
        figures: Settings = {"n_labeled": int(current.labels.labeled.sum())}
        if current.estimate and current.estimate.score:
            figures |= dict(zip(("score", "low", "high"), current.estimate.score, strict=True))
            figures["metric"] = current.metric.name
        self.progress.record(figures)
        return current

    def note_skipped(self, batch: Sequence[Question]) -> None:
        """Remember the drawn rows of a batch that were passed over for later ones."""
        answered = {answer.row for answer in self.answers}
        last = max((i for i, question in enumerate(batch) if question.row in answered), default=0)
        skipped = [q for q in batch[:last] if q.chance and q.row not in answered]
        self.progress.skipped = sorted({*self.progress.skipped, *self.rows.digests(skipped)})

    def _chosen_positive(self, classes: tuple[str, ...]) -> str | None:
        by_key, asked = {class_key(name): name for name in classes}, self.recipe.dataset["positive"]
        if asked is None:
            return by_key.get(class_key(self.progress.positive or ""))
        if class_key(str(asked)) not in by_key:
            raise InputError(
                f"dataset.positive is {asked!r}, but the classes are {classes[0]!r} and "
                f"{classes[1]!r}.{did_you_mean(str(asked), classes)}"
            )
        return by_key[class_key(str(asked))]

    def _default_positive(self, classes: tuple[str, ...]) -> str:
        if self.file.table.classes:
            return self.file.table.classes[-1]
        counts = Counter(answer.label for answer in self.answers)
        return min(classes[::-1], key=lambda c: (class_key(c) not in AFFIRMATIVE, counts[c]))

    def _new_round(self, classes: tuple[str, ...], *_: object) -> Round:
        table, answers = self.file.table, self.answers
        code_of = {name: code for code, name in enumerate(classes)}
        codes = np.array([*(code_of[name] for name in table.classes), UNLABELED])[table.codes]
        overruled = []
        for row, answer in answers.by_row.items():
            code = code_of.get(answer.label, UNLABELED)
            if codes[row] == UNLABELED:
                codes[row] = code
            elif codes[row] != code and row not in answers.corrections:
                overruled.append(row)
        for row, answer in answers.corrections.items():
            codes[row] = code_of[answer.label]

        # An answer that was copied into the table is still no random sample.
        asked = [answer.question for answer in answers.by_row.values()]
        known = table.codes != UNLABELED
        asked += [
            a.question
            for a in answers.corrections.values()
            if not known[a.row] and a.row not in answers.by_row
        ]
        batch = Batch(
            np.array([q.row for q in asked], np.intp), np.array([q.chance for q in asked])
        )
        of_table = Labels(
            np.where(known, codes, UNLABELED),
            np.zeros(len(codes), bool),
            len(classes),
            table.groups,
        )
        taught = Taught(
            classes=classes,
            of_table=of_table,
            batch=batch,
            answers=codes[batch.rows],
            undecided=list(answers.undecided),
            n_unanswered=self._unanswered_draws(),
            reviewed=list(answers.corrections),
            overruled=overruled,
        )
        return Round(self.workbench, taught, self.config.get("precision"))

    def _unanswered_draws(self) -> int:
        undecided = sum(answer.question.chance > 0 for answer in self.answers.undecided.values())
        if not self.progress.skipped:
            return undecided
        answered = self.rows.digests([answer.question for answer in self.answers])
        return undecided + len(set(self.progress.skipped) - set(answered))

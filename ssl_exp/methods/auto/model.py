"""The fitted model that the method and the classifier both predict with."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Scores
from ssl_exp.evaluation.objective import Metric
from ssl_exp.evaluation.thresholds import best_thresholds
from ssl_exp.methods.auto.sampling import MOST_UNLABELED, at_most, in_blocks
from ssl_exp.methods.auto.student import Student
from ssl_exp.methods.auto.supervised import Lesson, Supervised


@dataclass(frozen=True)
class Model:
    """What the labels taught, what a method added to it if anything, and the thresholds."""

    supervised: Supervised
    student: Student | None
    thresholds: Scores

    @classmethod
    def fit(
        cls,
        X: Features,
        y: Codes,
        lesson: Lesson,
        inferred: Distributions | None,
        metric: Metric,
        seed: int,
    ) -> tuple[Self, Distributions]:
        """The model, and its probabilities for the training rows."""
        supervised, average, student = lesson.model, lesson.average, None
        probabilities = supervised.calibrated(average)
        if inferred is not None:
            told = (y == UNLABELED) & inferred.any(axis=1)
            rows = at_most(np.flatnonzero(told), MOST_UNLABELED, seed)
            if len(rows) > 1:
                scaling = supervised.committee.scaling
                student = Student.fit(X[rows], average[rows], inferred[rows], scaling)
                probabilities[told] = inferred[told]
                if len(rest := np.flatnonzero((y == UNLABELED) & ~told)):
                    probabilities[rest] = in_blocks(student.predict_proba, X[rest], average[rest])
        thresholds = best_thresholds(probabilities[lesson.typical], metric)
        return cls(supervised, student, thresholds), probabilities

    def predict_proba(self, X: Features) -> Distributions:
        average = self.supervised.average(X)
        if self.student is None:
            return self.supervised.calibrated(average)
        return in_blocks(self.student.predict_proba, X, average)

    def describe(self, n_held_out: int, metric: Metric) -> str:
        names, weights = list(self.supervised.committee.members), self.supervised.weights
        first, second = (
            f"{names[i]} ({weights[i]:.0%})" for i in np.argsort(-weights, kind="stable")[:2]
        )
        weighting = (
            f"; {first} and {second} did best on {n_held_out:,} held-out labels"
            if n_held_out
            else " equally, and is not calibrated, since no label could be held out"
        )
        follows = "" if self.student is None else " It then follows the inferred labels."
        aim = "F1" if metric.ranks or metric.name == "f1" else metric.name
        decision = (
            f"A row is called positive from a probability of {self.thresholds[1]:.2f}, which "
            f"gives the best expected {aim}."
            if len(self.thresholds) == 2
            else f"Each class has the threshold that gives the best expected {aim}."
        )
        return f"The classifier averages {len(names)} models{weighting}.{follows} {decision}"

"""Method and classifier together: everything that learns, and nothing that knows the truth."""

import json
from dataclasses import dataclass, replace

from ssl_exp.arrays import Distributions, Mask, Scores
from ssl_exp.components import locate
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.learning.classify import Fitted, classify
from ssl_exp.learning.infer import Inference, infer
from ssl_exp.learning.labels import Labels
from ssl_exp.settings import Settings


@dataclass(frozen=True)
class Learner:
    """A method and a classifier on the training rows. The method sees only the `kept` ones."""

    train: Matrix
    kept: Mask
    ssl_method: Settings
    classifier: Settings
    seed: int
    metric: Settings | str = "f1"

    @property
    def baseline(self) -> "Learner":
        return replace(self, ssl_method={})

    def infer(self, labels: Labels) -> Inference | None:
        if not self.ssl_method:
            return None
        method = aimed_at(self.metric, self.ssl_method)
        return infer(self.train, self.kept, labels, method, self.seed)

    def fit(self, labels: Labels, held_out: Mask | None = None) -> Fitted:
        """The final classifier. `held_out` rows are unlabeled to the method, and not trained on."""
        if held_out is not None:
            labels = labels.without(held_out)
        inference = self.infer(labels)
        if inference is not None and held_out is not None:
            inference = inference.without(held_out)
        classifier = aimed_at(self.metric, self.classifier)
        return classify(self.train, labels, inference, classifier, self.seed)

    def uncertainty(self, labels: Labels) -> Scores:
        """The method's; the classifier's where there is no method."""
        inference = self.infer(labels)
        return inference.uncertainty if inference else self.fit(labels).uncertainty(self.train)

    def probabilities(self, labels: Labels) -> Distributions:
        """The method's; the classifier's where there is no method."""
        inference = self.infer(labels)
        return (
            inference.distributions if inference else self.fit(labels).probabilities(self.train.X)
        )

    def explanation(self, labels: Labels) -> str:
        """What the method and the classifier say that they chose, if they choose."""
        inference, classifier = self.infer(labels), self.fit(labels).estimator
        parts = [
            inference.explanation if inference else "",
            getattr(classifier, "explanation_", ""),
        ]
        return " ".join(filter(None, parts))


def aimed_at(metric: Settings | str, settings: Settings) -> Settings:
    """An estimator that chooses its own thresholds is given the run's metric, as plain data."""
    if not getattr(locate(settings["_target_"]), "aims_at_metric", False):
        return settings
    return {"metric": metric if isinstance(metric, str) else json.dumps(metric), **settings}

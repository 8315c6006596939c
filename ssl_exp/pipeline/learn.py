"""Method and classifier together: everything that learns, and nothing that knows the truth."""

from dataclasses import dataclass, replace

from ssl_exp.arrays import Mask, Scores
from ssl_exp.pipeline.classify import Fitted, classify
from ssl_exp.pipeline.infer import Inference, infer
from ssl_exp.pipeline.recipe import Settings
from ssl_exp.pipeline.rows import Labels, Matrix


@dataclass(frozen=True)
class Learner:
    """A method and a classifier on the training rows. The method sees only the `kept` ones."""

    train: Matrix
    kept: Mask
    ssl_method: Settings
    classifier: Settings
    seed: int

    @property
    def baseline(self) -> "Learner":
        return replace(self, ssl_method={})

    def infer(self, labels: Labels) -> Inference | None:
        if not self.ssl_method:
            return None
        return infer(self.train, self.kept, labels, self.ssl_method, self.seed)

    def fit(self, labels: Labels, held_out: Mask | None = None) -> Fitted:
        """The final classifier. `held_out` rows are unlabeled to the method, and not trained on."""
        if held_out is not None:
            labels = labels.without(held_out)
        inference = self.infer(labels)
        if inference is not None and held_out is not None:
            inference = inference.without(held_out)
        return classify(self.train, labels, inference, self.classifier, self.seed)

    def uncertainty(self, labels: Labels) -> Scores:
        """The method's; the classifier's where there is no method."""
        inference = self.infer(labels)
        return inference.uncertainty if inference else self.fit(labels).uncertainty(self.train)

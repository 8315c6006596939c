"""What saved models call the classes of this part. tracking/saved_names.py has the rules."""

from typing import Any

import numpy as np

from ssl_exp.methods.auto.classifier import AutoClassifier
from ssl_exp.methods.auto.committee import Committee
from ssl_exp.methods.auto.distillation import Distilled, Nearest, Projected
from ssl_exp.methods.auto.linear import Kernel, Linear
from ssl_exp.methods.auto.model import Model
from ssl_exp.methods.auto.structure import Projection
from ssl_exp.methods.auto.supervised import Supervised
from ssl_exp.methods.auto.trees import Boosting, Forest
from ssl_exp.methods.auto.views import Scaling, ViewLayout
from ssl_exp.methods.auto.words import WordBayes, WordLinear

Attributes = dict[str, Any]


def _supervised_1(old: Attributes) -> Supervised:
    """One committee read all columns: as a table, or as words if there was no scaling."""
    scaling, members = old["committee"]["scaling"], old["committee"]["members"]
    every = np.arange(members["a forest"].n_features_in_)
    if len(scaling.center):
        layout, view = ViewLayout({"table": every}, scaling), "scaled"
    else:
        layout, view = ViewLayout({"words": every}), "words"
    return Supervised(layout, [Committee(view, members, old["weights"])], None, old["calibration"])


def _distilled_1(old: Attributes) -> Distilled:
    views = ["scaled", "ranged"] if len(old["scaling"].center) else ["words"]
    return Distilled(list(zip(views, old["copyists"], strict=True)), old["pool"])


def _word_linear_1(old: Attributes) -> WordLinear:
    return WordLinear(old["logistic"], np.arange(len(old["logistic"].coefficients)), binary=True)


NAMES = {
    "AutoClassifier": AutoClassifier,
    "Boosting": Boosting,
    "Committee2": Committee,
    "Distilled": Distilled,
    "Forest": Forest,
    "Kernel": Kernel,
    "Layout": ViewLayout,
    "Logistic": Linear,
    "Model2": Model,
    "Nearest": Nearest,
    "Projected": Projected,
    "Projection": Projection,
    "Scaling": Scaling,
    "Supervised2": Supervised,
    "WordBayes": WordBayes,
    "WordLinear": WordLinear,
    "Committee": lambda old: old,
    "KernelLogistic": lambda old: Kernel(
        old["stretch"], old["trend"], old["landmarks"], old["logistic"]
    ),
    "Model": lambda old: Model(old["supervised"], old["student"], old["thresholds"]),
    "Student": _distilled_1,
    "Supervised": _supervised_1,
    "WordLogistic": _word_linear_1,
}

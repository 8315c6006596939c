"""Which searches apply to a run, and the settings that they give it."""

from dataclasses import dataclass, field, replace

import numpy as np

from ssl_exp.config.recipe import Recipe
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.errors import InputError
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.learning.outliers import is_dbscan
from ssl_exp.learning.validation import folds_of
from ssl_exp.settings import Settings
from ssl_exp.tuning.clusterings import search_birch, search_dbscan, which_bound_to_widen
from ssl_exp.tuning.space import dotted, with_values
from ssl_exp.tuning.study import Search, Studies
from ssl_exp.tuning.validation import search_weights, tuned


@dataclass
class Tuner:
    """A step for each search. One that was not asked for returns its settings unchanged."""

    recipe: Recipe
    studies: Studies
    searches: list[Search] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    figures: dict[str, float] = field(default_factory=dict)

    def outlier(self, train: Matrix) -> Settings:
        outlier, tune = self.recipe.outlier, self.recipe.tune
        applies = is_dbscan(outlier) and "outlier" in self.recipe.spaces
        if not self._runs("dbscan", applies, "it needs outlier=dbscan"):
            return outlier
        space = self.recipe.spaces["outlier"]
        search = search_dbscan(
            train, outlier, space, tune["max_noise"], tune["trials"], self.recipe.seed, self.studies
        )
        if search.best is not None and search.best.value is not None:
            noise_share = search.best.figures["noise_share"]
            self.figures |= {"silhouette": search.best.value, "noise_share": noise_share}
        elif len(tune["searches"]) > 1:
            self.notices.append(which_bound_to_widen(search, tune["max_noise"]))
        else:
            raise InputError(which_bound_to_widen(search, tune["max_noise"]))
        return with_values(outlier, "outlier", self._record(search))

    def clusters(self, learner: Learner, labels: Labels) -> Learner:
        method, tune = learner.ssl_method, self.recipe.tune
        applies = {"n_clusters", "threshold"} <= set(method)
        if not self._runs("birch", applies, "it needs one of the ctl_ methods"):
            return learner
        search = search_birch(
            learner.train,
            learner.kept,
            labels,
            method["threshold"],
            tune["n_clusters"],
            tune["trials"],
            learner.seed,
            self.studies,
        )
        if search.best is not None:
            found = search.best.figures
            self.figures = {"silhouette": found["silhouette"], "noise_share": 0.0} | self.figures
            self.figures |= {f"birch_{name}": value for name, value in found.items()}
        return tuned(learner, self._record(search))

    def weights(self, learner: Learner, labels: Labels) -> tuple[Learner, Learner]:
        """The run's learner and its baseline, each with the values that its own search found."""
        spaces, tune = self.recipe.spaces, self.recipe.tune
        of_classifier = dotted("classifier", spaces.get("classifier", {}))
        of_method = dotted("ssl_method", spaces.get("ssl_method", {}))
        # The baseline sees no unlabeled row, so its search is the same with any outlier setting.
        baseline = replace(learner.baseline, kept=np.ones_like(learner.kept))
        reason = "neither the classifier nor the method has a search space"
        if not self._runs("c", bool(of_classifier or of_method), reason):
            return learner, baseline
        if np.count_nonzero(np.bincount(labels.codes[labels.sampled]) >= tune["folds"]) < 2:
            self._skip("c", f"two classes need {tune['folds']} labels each that were not queried")
            return learner, baseline

        folds = folds_of(labels, tune["folds"], learner.seed)

        def best(kind: str, candidate: Learner, space: Settings) -> Settings:
            search = search_weights(candidate, labels, folds, space, tune["trials"], self.studies)
            return self._record(replace(search, kind=kind))

        if not learner.ssl_method:
            params = best("c", baseline, of_classifier)
            return tuned(learner, params), tuned(baseline, params)
        learner = tuned(learner, best("c", learner, of_classifier | of_method))
        if of_classifier:
            baseline = tuned(baseline, best("baseline", baseline, of_classifier))
        return learner, baseline

    def _runs(self, kind: str, applies: bool, reason: str) -> bool:
        wanted = kind in self.recipe.tune.get("searches", ())
        if wanted and not applies:
            self._skip(kind, reason)
        return wanted and applies

    def _skip(self, kind: str, reason: str) -> None:
        self.notices.append(f"The {kind} search is skipped: {reason}.")

    def _record(self, search: Search) -> Settings:
        """A later round's search replaces the earlier one of its kind."""
        self.searches[:] = [*(s for s in self.searches if s.kind != search.kind), search]
        if search.best is None:
            self.notices.append(search.summary())
        return search.best.params if search.best else {}

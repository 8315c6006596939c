"""Which searches apply to a run, and the settings that they give it."""

from dataclasses import dataclass, field, replace

import numpy as np

from ssl_exp.components import BASELINE
from ssl_exp.config.recipe import Recipe
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.errors import InputError
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.learning.outliers import is_dbscan
from ssl_exp.settings import Settings
from ssl_exp.tuning.clusterings import search_birch, search_dbscan, which_bound_to_widen
from ssl_exp.tuning.space import dotted, with_values
from ssl_exp.tuning.study import Search, Studies, Trial
from ssl_exp.tuning.validation import search_weights, tuned, validation_folds


@dataclass
class Tuner:
    """A step for each search. One that was not asked for returns its settings unchanged.

    The loop tunes anew in each round. `searches`, `notices` and `figures` are of the last time.
    """

    recipe: Recipe
    studies: Studies
    figures: dict[str, float] = field(default_factory=dict)
    _searches: dict[str, Search] = field(default_factory=dict)
    _notices: dict[str, str] = field(default_factory=dict)

    @property
    def searches(self) -> list[Search]:
        return list(self._searches.values())

    @property
    def notices(self) -> list[str]:
        return list(self._notices.values())

    def outlier(self, train: Matrix) -> Settings:
        outlier, tune = self.recipe.outlier, self.recipe.tune
        applies = is_dbscan(outlier) and "outlier" in self.recipe.spaces
        if not self._runs("dbscan", applies, "it needs outlier=dbscan"):
            return outlier
        space = self.recipe.spaces["outlier"]
        search = search_dbscan(
            train, outlier, space, tune["max_noise"], tune["trials"], self.recipe.seed, self.studies
        )
        params = self._record(search)
        if search.best is None:
            self._notices["dbscan"] = which_bound_to_widen(search, tune["max_noise"])
        return with_values(outlier, "outlier", params)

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
        return tuned(learner, self._record(search))

    def weights(self, learner: Learner, labels: Labels) -> tuple[Learner, Learner]:
        """The run's learner and its baseline, each with the values that its own search found."""
        spaces, tune = self.recipe.spaces, self.recipe.tune
        of_classifier = dotted("classifier", spaces.get("classifier", {}))
        of_method = dotted("ssl_method", spaces.get("ssl_method", {}))
        # The baseline sees no unlabeled row, so its search is the same with any outlier setting.
        baseline = replace(learner.baseline, kept=np.ones_like(learner.kept))
        if own := learner.classifier.get(BASELINE):
            baseline = replace(baseline, classifier=own)
        reason = "neither the classifier nor the method has a search space"
        if not self._runs("c", bool(of_classifier or of_method), reason):
            return learner, baseline
        try:
            folds = validation_folds(labels, tune["folds"], learner.seed)
        except InputError as lack:
            self._skip("c", str(lack))
            return learner, baseline

        def best(kind: str, candidate: Learner, space: Settings) -> Settings:
            search = search_weights(candidate, labels, folds, space, tune["trials"], self.studies)
            return self._record(replace(search, kind=kind))

        if not learner.ssl_method and not own:
            params = best("c", baseline, of_classifier)
            return tuned(learner, params), tuned(baseline, params)
        learner = tuned(learner, best("c", learner, of_classifier | of_method))
        if of_classifier and not own:
            baseline = tuned(baseline, best("baseline", baseline, of_classifier))
        return learner, baseline

    def _runs(self, kind: str, applies: bool, reason: str) -> bool:
        wanted = kind in self.recipe.tune.get("searches", ())
        if wanted and not applies:
            self._skip(kind, reason)
        return wanted and applies

    def _skip(self, kind: str, reason: str) -> None:
        self._notices[kind] = f"The {kind} search is skipped: {reason}."

    def _record(self, search: Search) -> Settings:
        self._searches[search.kind] = search
        self._notices.pop(search.kind, None)
        if search.best is None:
            self._notices[search.kind] = search.summary()
        self.figures = _clustering_figures({s.kind: s.best for s in self.searches if s.best})
        return search.best.params if search.best else {}


def _clustering_figures(best: dict[str, Trial]) -> dict[str, float]:
    """`silhouette` and `noise_share` are DBSCAN's if it was searched, and else BIRCH's."""
    figures = {}
    if birch := best.get("birch"):
        figures = {f"birch_{name}": value for name, value in birch.figures.items()}
        figures |= {"silhouette": birch.figures["silhouette"], "noise_share": 0.0}
    if (dbscan := best.get("dbscan")) and dbscan.value is not None:
        figures |= {"silhouette": dbscan.value, "noise_share": dbscan.figures["noise_share"]}
    return figures

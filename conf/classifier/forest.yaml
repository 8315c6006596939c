# Random forest.
_target_: sklearn.ensemble.RandomForestClassifier
n_estimators: 100
min_samples_leaf: 3
class_weight: balanced
search:
  min_samples_leaf: {low: 1, high: 30, log: true}

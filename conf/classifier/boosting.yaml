# Gradient boosting, with shallow trees and small leaves, since labels are few.
_target_: sklearn.ensemble.HistGradientBoostingClassifier
max_depth: 4
min_samples_leaf: 5
learning_rate: 0.1
max_iter: 100
early_stopping: false
class_weight: balanced
search:
  max_depth: {low: 2, high: 8}
  learning_rate: {low: 0.02, high: 0.3, log: true}

# Logistic regression. `solver: auto` takes the fastest solver for the data and the penalty.
_target_: sklearn.linear_model.LogisticRegression
C: 1.0
l1_ratio: 0.0
class_weight: balanced
solver: auto
max_iter: 1000
search:
  C: {low: 1.0e-3, high: 100.0, log: true}
  l1_ratio: {choices: [0.0, 1.0]}

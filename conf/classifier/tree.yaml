# Decision tree.
_target_: sklearn.tree.DecisionTreeClassifier
max_depth: 6
class_weight: balanced
search:
  max_depth: {low: 2, high: 20}

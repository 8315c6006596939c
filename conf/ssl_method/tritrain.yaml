# Tri-training: two classifiers that agree teach the third. estimator: a _target_; null is a tree.
_target_: ssl_exp.methods.tritrain.TriTraining
estimator: null

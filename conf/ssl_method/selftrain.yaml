# Self-training that keeps the class shares. estimator: a nested _target_; null is logistic.
_target_: ssl_exp.methods.selftrain.SelfTraining
estimator: null
unlabeled_weight: 0.1
rounds: 4

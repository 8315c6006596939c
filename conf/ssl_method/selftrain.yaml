# Self-training that keeps the class shares. estimator: a nested _target_; null is logistic.
_target_: ssl_exp.methods.selftrain.SelfTraining
estimator: null
rounds: 4

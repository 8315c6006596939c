# Self-training that keeps the class shares. estimator: null is logistic regression; or nest a _target_.
_target_: ssl_exp.methods.selftrain.SelfTraining
estimator: null
rounds: 4

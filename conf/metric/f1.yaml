# F1 of the positive class; with more than two classes, the macro mean.
_target_: ssl_exp.evaluation.metrics.f1

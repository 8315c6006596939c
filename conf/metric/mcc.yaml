# Matthews' correlation coefficient.
_target_: ssl_exp.evaluation.metrics.mcc

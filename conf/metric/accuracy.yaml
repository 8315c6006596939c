# The share of rows that are right.
_target_: ssl_exp.evaluation.metrics.accuracy

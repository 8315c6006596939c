# The area under the precision-recall curve; with more than two classes, the macro mean.
_target_: ssl_exp.evaluation.metrics.average_precision

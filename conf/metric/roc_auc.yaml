# The area under the ROC curve; with more than two classes, the macro mean.
_target_: ssl_exp.evaluation.metrics.roc_auc

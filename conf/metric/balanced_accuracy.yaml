# The mean recall of the classes.
_target_: ssl_exp.evaluation.metrics.balanced_accuracy

# Co-training. views: two lists of columns, or null to split them. estimator: as in selftrain.
_target_: ssl_exp.methods.cotrain.CoTraining
estimator: null
views: null
unlabeled_weight: 0.1
rounds: 4

# Co-EM. views: two lists of columns, or null to split them. model: as in em.
_target_: ssl_exp.methods.coem.CoEM
model: auto
views: null
unlabeled_weight: 0.1
rounds: 5

# EM over Gaussian mixtures, or over multinomial naive Bayes for sparse input.
_target_: ssl_exp.methods.em.ExpectationMaximization
model: auto
n_components: null
unlabeled_weight: 0.1
keep_shares: true
max_iter: 30
tol: 1.0e-3

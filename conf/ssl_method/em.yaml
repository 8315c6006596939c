# EM over Gaussian mixtures, or over multinomial naive Bayes for sparse input.
_target_: ssl_exp.methods.em.ExpectationMaximization
model: auto
n_components: 3
unlabeled_weight: 0.1
max_iter: 30
tol: 1.0e-3

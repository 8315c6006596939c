# Calder's Poisson learning, for very few labels.
_target_: ssl_exp.methods.poisson.PoissonLearning
k: ${oc.select:hints.poisson.k,10}

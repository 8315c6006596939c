# Calder's Poisson learning, for very few labels.
_target_: ssl_exp.methods.poisson.PoissonLearning
k: ${oc.select:hints.poisson.k,10}
match_shares: ${oc.select:hints.poisson.match_shares,true}
decay: 0.003

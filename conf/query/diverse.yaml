# Uncertain rows that differ from one another.
_target_: ssl_exp.queries.diverse.diverse
rounds: ${oc.select:hints.diverse.rounds,1}
# The share of each batch that is drawn at random, so that it can validate the model.
random_share: 0.2

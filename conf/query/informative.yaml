# The rows that the model is least sure of.
_target_: ssl_exp.queries.informative.informative
rounds: 1
random_share: ${oc.select:hints.query.random_share,0}

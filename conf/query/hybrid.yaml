# Half representative rows, half informative ones.
_target_: ssl_exp.queries.hybrid.hybrid
rounds: 1
random_share: ${oc.select:hints.query.random_share,0}

# The row nearest each k-means centroid; it needs no model.
_target_: ssl_exp.queries.representative.representative
rounds: 1
random_share: ${oc.select:hints.query.random_share,0}

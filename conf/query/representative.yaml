# The row nearest each k-means centroid; it needs no model.
_target_: ssl_exp.queries.representative.representative
rounds: 1

# Uncertain rows that differ from one another.
_target_: ssl_exp.queries.diverse.diverse
rounds: ${oc.select:hints.diverse.rounds,1}

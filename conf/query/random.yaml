# Rows drawn at random: the control.
_target_: ssl_exp.queries.random.random
rounds: 1
random_share: 1

# Spend the budget on measuring: random draws that favor the rows which decide the score.
_target_: ssl_exp.learning.audit.audit
rounds: 1

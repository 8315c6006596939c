# UCI Bank Marketing, as the thesis prepares it: 30,488 rows and 24 columns.
_target_: ssl_exp.data.bank.load_bank
drop: []
split: random
test_share: 0.3
splits: null
grouped: true
hide: stratified
hide_along: null
hints:
  eps: 0.35

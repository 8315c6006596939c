# scikit-learn's digits, one against the rest. It needs no network.
_target_: ssl_exp.data.digits.load_digits
positive: 9
split: random
test_share: 0.3
splits: null
grouped: true
hide: stratified
hide_along: null

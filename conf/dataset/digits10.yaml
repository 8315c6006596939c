# scikit-learn's digits, all ten classes.
_target_: ssl_exp.data.digits.load_digits
split: random
test_share: 0.3
splits: null
grouped: true
hide: stratified
hide_along: null

# scikit-learn's digits, all ten classes.
_target_: ssl_exp.data.digits.load_digits
split: random
hide: stratified
hide_along: null

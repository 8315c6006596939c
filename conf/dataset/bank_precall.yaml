# Bank Marketing without the call's duration, which nobody knows before the call.
_target_: ssl_exp.data.bank.load_bank
drop: [duration]
split: random
test_share: 0.3
splits: null
grouped: true
hide: stratified
hide_along: null

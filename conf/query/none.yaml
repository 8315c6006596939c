# Ask for no more labels.
_target_: null
rounds: 1

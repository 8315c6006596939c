# No classifier: the method's own predictions are scored.
_target_: null

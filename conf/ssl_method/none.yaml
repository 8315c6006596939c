# Ignore the unlabeled rows: the run is its own baseline.
_target_: null

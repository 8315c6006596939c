# Keep every row.
_target_: null

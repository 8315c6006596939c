# The encoding that suits the data set.
_target_: null

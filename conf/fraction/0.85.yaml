# The share of training rows whose label is hidden. Any other number works too.
value: 0.85

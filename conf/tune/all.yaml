# Each search that applies to the run.
defaults:
  - birch
  - c
  - _self_

searches: [dbscan, birch, c]
max_noise: 0.15

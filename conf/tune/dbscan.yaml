# @package _global_
# Search outlier.search for the best silhouette, with at most max_noise of the rows as noise.
defaults:
  - override /outlier: dbscan

tune:
  searches: [dbscan]
  trials: 30
  max_noise: 0.15

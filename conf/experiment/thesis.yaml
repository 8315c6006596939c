# @package _global_
# The published grid and settings. docs/replication.md says which of them are inferred.
defaults:
  - override /dataset: bank

# The thesis splits row by row, so copies of a row can fall on both sides.
dataset:
  grouped: false

hints:
  l2tsvm: {lam: 1.0e-5, lam_unlabeled: 1.0}
  labelprop: {k: 7}
  harmonic: {k: 1, unreached: positive, class_mass: false}
  ctl: {threshold: 0.2, n_clusters: 300}
  ctl_vote: {n_clusters: 1500, positive_weight: 13, overwrite_labels: true}

hydra:
  sweeper:
    params:
      fraction: 0.05,0.15,0.4,0.6,0.85
      outlier: none,dbscan
      query: none,informative,representative,hybrid
      budget: 0.02,0.05,0.1,0.2
      ssl_method: none,l2tsvm,labelprop,harmonic,ctl_vote,ctl_vote_weighted,ctl_labelprop,ctl_logreg,ctl_perceptron,ctl_svm,ctl_tree
      classifier: svm,logreg,perceptron,tree

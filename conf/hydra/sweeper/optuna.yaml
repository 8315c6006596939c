# Search the swept keys for the best cross-validated metric; docs/tuning.md explains it.
n_trials: 20
# Trials that are proposed together, and so can run side by side. Results depend on it.
n_jobs: 4
folds: 3
direction: maximize
params: null

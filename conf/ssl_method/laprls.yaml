# Kernel ridge regression that is smooth along the neighbor graph. null follows from the data.
_target_: ssl_exp.methods.laprls.LapRLS
k: 10
ridge: 0.01
smoothness: 100.0
gamma: null
n_centers: 400
keep_shares: true
search:
  ridge: {low: 1.0e-4, high: 1.0, log: true}
  smoothness: {low: 1.0, high: 1.0e+4, log: true}

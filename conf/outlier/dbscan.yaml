# Drop the unlabeled rows that DBSCAN calls noise. A null eps follows from the data.
_target_: ssl_exp.learning.outliers.dbscan_noise
eps: ${oc.select:dataset.hints.eps,null}
min_samples: 10
search:
  eps: {low: null, high: null, log: true}
  min_samples: {low: 3, high: 30}

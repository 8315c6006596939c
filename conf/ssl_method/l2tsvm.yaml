# A linear transductive SVM. null follows from the data.
_target_: ssl_exp.methods.l2tsvm.L2TSVM
lam: ${oc.select:hints.l2tsvm.lam,null}
lam_unlabeled: ${oc.select:hints.l2tsvm.lam_unlabeled,1.0}
positive_fraction: null
search:
  lam: {low: 1.0e-6, high: 1.0, log: true}
  lam_unlabeled: {low: 0.01, high: 10.0, log: true}

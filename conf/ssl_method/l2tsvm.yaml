# A linear transductive SVM. positive_fraction: null takes the share among the labels.
_target_: ssl_exp.methods.l2tsvm.L2TSVM
lam: ${oc.select:hints.l2tsvm.lam,1e-4}
lam_unlabeled: ${oc.select:hints.l2tsvm.lam_unlabeled,1.0}
positive_fraction: null

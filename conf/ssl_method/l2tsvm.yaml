# A linear transductive SVM. null follows from the data.
_target_: ssl_exp.methods.l2tsvm.L2TSVM
lam: ${oc.select:hints.l2tsvm.lam,null}
lam_unlabeled: ${oc.select:hints.l2tsvm.lam_unlabeled,1.0}
positive_fraction: null

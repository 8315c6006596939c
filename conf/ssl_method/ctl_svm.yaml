# BIRCH clusters, then a linear SVM in each. null follows from the data.
_target_: ssl_exp.methods.cluster_then_label.ClusterThenLabel
rule: svm
n_clusters: ${oc.select:hints.ctl.n_clusters,null}
threshold: ${oc.select:hints.ctl.threshold,null}

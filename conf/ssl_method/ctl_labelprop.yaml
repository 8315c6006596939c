# BIRCH clusters, then label propagation in each. null follows from the data.
_target_: ssl_exp.methods.cluster_then_label.ClusterThenLabel
rule: labelprop
n_clusters: ${oc.select:hints.ctl.n_clusters,null}
threshold: ${oc.select:hints.ctl.threshold,null}
k: ${oc.select:hints.labelprop.k,10}

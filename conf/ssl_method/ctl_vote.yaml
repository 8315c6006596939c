# BIRCH clusters, then a majority vote in each. null follows from the data.
_target_: ssl_exp.methods.cluster_then_label.ClusterThenLabel
rule: vote
n_clusters: ${oc.select:hints.ctl_vote.n_clusters,null}
threshold: ${oc.select:hints.ctl.threshold,null}
overwrite_labels: ${oc.select:hints.ctl_vote.overwrite_labels,false}

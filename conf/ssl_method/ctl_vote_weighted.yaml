# BIRCH clusters, then a vote in which rare classes count more. null follows from the data.
_target_: ssl_exp.methods.cluster_then_label.ClusterThenLabel
rule: weighted_vote
n_clusters: ${oc.select:hints.ctl_vote.n_clusters,null}
threshold: ${oc.select:hints.ctl.threshold,null}
positive_weight: ${oc.select:hints.ctl_vote.positive_weight,null}
overwrite_labels: ${oc.select:hints.ctl_vote.overwrite_labels,false}

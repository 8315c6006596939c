# Zhou's local and global consistency: labels fade along the graph.
_target_: ssl_exp.methods.labelspread.LabelSpreading
k: ${oc.select:hints.labelspread.k,10}
alpha: ${oc.select:hints.labelspread.alpha,0.9}

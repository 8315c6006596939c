# Zhu and Ghahramani's label propagation on a k-nearest-neighbor graph.
_target_: ssl_exp.methods.labelprop.LabelPropagation
k: ${oc.select:hints.labelprop.k,10}

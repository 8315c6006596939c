# Blum and Chawla's mincut: the lightest set of edges that separates the classes.
_target_: ssl_exp.methods.mincut.Mincut
k: ${oc.select:hints.mincut.k,10}

# Gaussian fields: each row is the weighted mean of its neighbors.
_target_: ssl_exp.methods.harmonic.HarmonicFunction
k: ${oc.select:hints.harmonic.k,10}
class_mass: ${oc.select:hints.harmonic.class_mass,true}
unreached: ${oc.select:hints.harmonic.unreached,abstain}

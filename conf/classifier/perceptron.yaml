# Single-layer perceptron.
_target_: sklearn.linear_model.Perceptron
class_weight: null

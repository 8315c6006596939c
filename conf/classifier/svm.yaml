# Linear SVM. The looser tolerance saves the last Newton step, which rarely moves a prediction.
_target_: sklearn.svm.LinearSVC
C: 1.0
class_weight: balanced
tol: 1.0e-3
search:
  C: {low: 1.0e-3, high: 100.0, log: true}

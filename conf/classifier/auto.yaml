# A calibrated committee for few labels, with the threshold that gives the best expected F1.
_target_: ssl_exp.methods.auto.classifier.AutoClassifier

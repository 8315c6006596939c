# Uses the unlabeled rows if held-out labels show that they help; otherwise it falls back.
_target_: ssl_exp.methods.auto.method.AutoMethod

"""What saved models call the classes of this part. tracking/saved_names.py has the rules."""

from ssl_exp.methods import all_estimators

NAMES = {**all_estimators()}

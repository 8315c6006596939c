"""The method and the classifier that need no choices from the user."""

from ssl_exp.methods.auto.classifier import AutoClassifier
from ssl_exp.methods.auto.method import AutoMethod

__all__ = ["AutoClassifier", "AutoMethod"]

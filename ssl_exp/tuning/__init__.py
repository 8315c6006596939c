"""Optuna searches that come before the stage that they tune."""

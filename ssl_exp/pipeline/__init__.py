"""The stages of a run, as pure functions."""

"""The generative models that EM and co-EM fit."""

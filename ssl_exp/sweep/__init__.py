"""From overrides to configs, to groups of runs that share stages, to an executor."""

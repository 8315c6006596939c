"""From overrides to configs: the only code that knows Hydra."""

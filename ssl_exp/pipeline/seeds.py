"""A seed for each stage."""

from ssl_exp.memo import fingerprint


def stage_seed(seed: int, *stage: str | int) -> int:
    """It depends on the run's seed and the stage's name alone: never on labels or on run order."""
    return int(fingerprint(seed, stage)[:8], 16)

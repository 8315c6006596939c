"""A seed for each stage."""

import xxhash


def stage_seed(seed: int, *stage: str | int) -> int:
    """It depends on the run's seed and the stage's name alone: never on labels or on run order.

    Stored runs were split with these numbers, so the text that is hashed must never change.
    """
    parts = "".join(f"{part!r}," if isinstance(part, str) else f"{int(part)}," for part in stage)
    text = f"[2{int(seed)},[{len(stage)}{parts}"
    return int(xxhash.xxh3_128_hexdigest(text.encode())[:8], 16)

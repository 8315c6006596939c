"""Reading, fetching, splitting and encoding tables."""

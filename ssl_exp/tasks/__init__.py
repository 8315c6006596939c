"""A thin file for each value of `task`."""

"""Data sets: a table's features and classes, and where they come from."""

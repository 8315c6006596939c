"""Strategies that choose the rows to label next: rows in, indices out."""

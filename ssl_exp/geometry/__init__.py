"""Neighbor graphs, clusterings, silhouettes and density outliers."""

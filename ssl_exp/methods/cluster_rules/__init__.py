"""The labeling rules of ClusterThenLabel. Each solves the problems of all clusters at once."""

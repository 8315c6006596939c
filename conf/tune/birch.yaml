# Search for the number of clusters of cluster-then-label. Null bounds follow from the data.
searches: [birch]
trials: 30
n_clusters: {low: null, high: null, log: true}

# Search classifier.search and ssl_method.search for the best cross-validated F1.
searches: [c]
trials: 30
folds: 3

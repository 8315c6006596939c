"""From a partly labeled file to labels, the next rows to annotate, and a model."""

"""The optimizer behind L2TSVM."""

"""The loop of fit, query and teach, and its parts."""

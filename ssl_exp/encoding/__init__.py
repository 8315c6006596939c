"""A DataFrame to a matrix that says which columns are of which kind."""

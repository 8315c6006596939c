"""What the cells and the names of a table's columns mean."""

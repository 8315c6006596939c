"""What can be said of a table's unlabeled rows, from the labels that a person really has."""

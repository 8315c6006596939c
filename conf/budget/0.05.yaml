# Rows to query: below 1 a share of the unlabeled rows, from 1 up a number of rows.
value: 0.05

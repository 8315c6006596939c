# Your own CSV, TSV, xlsx, Parquet or LIBSVM file; docs/files.md explains the settings.
_target_: ssl_exp.data.file.load_file
path: null
target: null
positive: null
drop: null
text: null
unlabeled: null
table: null
encoding: null
separator: null
quoted: null
header: null
decimal: null
day_first: null
split: random
hide: stratified
hide_along: null

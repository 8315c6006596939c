# A data set of openml.org, by its number; docs/files.md explains the settings.
_target_: ssl_exp.data.openml.load_openml
id: null
target: null
positive: null
drop: null
text: null
unlabeled: null
keep: null
group: null
split: random
test_share: 0.3
test_path: null
unlabeled_path: null
splits: null
grouped: true
hide: stratified
hide_along: null

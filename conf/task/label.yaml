# @package _global_
defaults:
  - override /dataset: file
  - override /query: diverse
  - override /experiment: auto

task: label
# Classes that answers may add to those of the table.
new_classes: null
# Such as 0.95: mark the most rows of each class that are right at least that often.
precision: null

hints:
  query: {random_share: 0.2}

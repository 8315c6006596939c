# @package _global_
defaults:
  - override /dataset: file
  - override /query: diverse
  - override /experiment: auto

task: annotate
# Classes to offer beside those of the table.
new_classes: null
# Such as 0.95: mark the most rows of each class that are right at least that often.
precision: null
# Unset: any free port.
port: null
# Whether to open the link in a browser.
browser: true

hints:
  query: {random_share: 0.2}

# @package _global_
defaults:
  # So that dataset.path can say where the file is on this machine.
  - override /dataset: file

task: repeat
# The id of the stored run.
run: null

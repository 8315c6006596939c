# @package _global_
defaults:
  - override /dataset: file
  - override /query: diverse
  - override /experiment: auto

task: label

# @package _global_
defaults:
  - override /dataset: file

task: predict

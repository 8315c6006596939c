# @package _global_
# The recommended pipeline. Add query=diverse and a budget to ask for labels in rounds.
defaults:
  - override /ssl_method: auto
  - override /classifier: auto

hints:
  diverse:
    rounds: 5

# @package _global_
task: ui
# Unset: 5000, or a free port if that one is taken.
port: null

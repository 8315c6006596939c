# @package _global_
task: report
# The method that is tested against each rival. Unset: the one with the best mean rank.
compare: null

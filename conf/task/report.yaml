# @package _global_
task: report

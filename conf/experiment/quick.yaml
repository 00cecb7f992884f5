# @package _global_
# Three splits in place of twenty, for a first look.
protocol:
  repeats: 3

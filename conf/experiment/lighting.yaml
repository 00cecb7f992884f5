# @package _global_
# No whitening, TWR, LAW and dense whitening on Yale-B, in one sweep.
defaults:
  - override /dataset: yaleb

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      prep: none,twr,law,dense

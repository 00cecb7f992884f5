# PCANet's histograms, and ridge regression.
_target_: baselines.PCANet
label: PCANet
prep: none
reducer: none
tuned: true
filters: 8
patch: 3
cell: 8
overlap: false
log: true
penalty: 0.1
working_size: 32

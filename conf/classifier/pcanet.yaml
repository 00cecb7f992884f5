# PCANet's histograms, and ridge regression.
_target_: baselines.PCANet
label: PCANet
prep: none
reducer: none
tuned: true
filters: 8
patch: 3
cell: 6
overlap: true
log: true
penalty: 0.5
working_size: 40

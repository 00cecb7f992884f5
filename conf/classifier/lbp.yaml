# Histograms of local binary patterns, and the nearest training image by chi-squared.
_target_: baselines.LBP
label: LBP
prep: none
reducer: none
tuned: true
radius: 1
cell: 2
overlap: true
working_size: 64

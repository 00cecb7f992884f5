# Histograms of local binary patterns, and the nearest training image by chi-squared.
_target_: baselines.LBP
label: LBP
prep: none
reducer: none
tuned: true
radius: 3
cell: 8
overlap: false
working_size: 24

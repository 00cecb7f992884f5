# The nearest class mean.
_target_: baselines.NearestCentroid
label: NC
implied: true
metric: null  # columns after 2DPCA, otherwise euclidean

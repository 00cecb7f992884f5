# Unsupervised low-rank representation (an adaptation).
_target_: baselines.ULR
label: ULR
note: ULR is an adaptation, not checked against its article.
history: ULR's threshold was chosen with the published values in view.
calibrated: true
threshold: 0.2
relative: false

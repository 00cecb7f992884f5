# Discriminant face descriptor (an adaptation).
_target_: baselines.DFD
label: DFD
note: DFD is an adaptation to 32x32, not checked against its article.
history: DFD's sizes were chosen with the published values in view.
calibrated: true
grid: 8x8
filters: 5
weights: 4
words: 32

# Whitening of every small patch, for aligned faces under changing light.
_target_: whitening.DenseWhitening
label: Dense
tuned: true
patch: 4
windows: [3]
rank: 1.0
power: 0.75
gamma: 0.0
shadow: 0.05
working_size: 48

# Ridge regression onto class indicators.
_target_: baselines.Ridge
label: Ridge
reducer: none
penalty: 0.1

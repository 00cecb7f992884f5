# Nuclear norm matrix regression.
_target_: baselines.NMR
label: NMR
reducer: none
penalty: 1.0
mu: 1.0
tol: 0.001
max_iter: 40
white: null  # the value of a white pixel; null takes it from the training images

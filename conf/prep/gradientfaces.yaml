# The direction of the image's gradient.
_target_: baselines.Gradientfaces
label: Gradientfaces
tuned: true
sigma: 0.2
signed: false
vectors: true  # cosines above sines, for a distance that suits angles
reference_size: 48

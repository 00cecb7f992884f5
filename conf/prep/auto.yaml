# From no whitening to dense, as the training images suggest.
_target_: whitening.AutoWhitening
label: Auto
tuned: true
history: Auto's rule was also developed on pie49's first half, COIL and generated faces.
amounts: [0.0, 0.25, 0.5, 0.75, 1.0]

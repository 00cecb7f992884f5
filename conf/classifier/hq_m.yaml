# Half-quadratic sparse coding, multiplicative form.
_target_: baselines.HQMultiplicative
label: HQ_M
reducer: none
history: The penalty and the rounds of HQ_A and HQ_M were chosen with the published values in view.
calibrated: true
penalty: 0.0005
rounds: 10
tol: 0.001

# Half-quadratic sparse coding, additive form.
_target_: baselines.HQAdditive
label: HQ_A
reducer: none
history: The penalty and the rounds of HQ_A and HQ_M were chosen with the published values in view.
calibrated: true
penalty: 0.0005
rounds: 50
tol: 0.001

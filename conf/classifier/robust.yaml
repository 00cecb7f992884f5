# The recogniser for light, pose and misalignment together: the one to pick.
_target_: whitening.RobustMatcher
label: Robust
prep: none
reducer: none
tuned: true
history: The robust matcher's form was explored on the first halves, and on COIL objects and generated faces.
views: [patches, aligned_patches, energy, aligned_energy]
power: 1.0
nudge: 1.0
mirror: true
penalty: 0.1
working_size: 32

# The robust matcher, and dense and automatic whitening, against tuned rivals.
parts:
  - beyond_recognisers
  - beyond_misalignment
  - beyond_strangers
  - beyond_ablation
  - beyond_light
  - beyond_subsets
  - beyond_clustering
  - beyond_pose
  - beyond_occlusion
  - beyond_noise

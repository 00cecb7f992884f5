dataset:
  _target_: experiments.data.synthetic.generate_faces
  count: 4
  lights: 6
  shape: 32x32
  spread: 95
  noise: 0.004
  seed: 0
  people: all
  q:
  - 1
  - 2
  - 4
  name: synthetic
protocol:
  _target_: experiments.protocols.RandomSplits
  q: 2
  repeats: 3
  seed: 0
  name: splits
prep:
  _target_: whitening.TWR
  label: TWR
  rank: 0.875
  name: twr
reducer:
  _target_: baselines.WhitenedPCA
  label: PCA II
  note: PCA II's default dimension (90%, or k when clustering) is one rule for all
    data, first picked with test accuracy in view.
  dim: null
  name: pca2
classifier:
  _target_: baselines.NearestCentroid
  label: NC
  implied: true
  metric: null
  name: centroid
table: null
figure: null
out: f1
seed: 0
n_jobs: null
cache: false
download: false
backend: threads
scheduler: null
---
dataset:
  _target_: experiments.data.synthetic.generate_faces
  count: 4
  lights: 6
  shape: 32x32
  spread: 95
  noise: 0.004
  seed: 0
  people: all
  q:
  - 1
  - 2
  - 4
  name: synthetic
protocol:
  _target_: experiments.protocols.RandomSplits
  q: 2
  repeats: 3
  seed: 0
  name: splits
prep:
  _target_: whitening.LAW
  label: LAW
  patch: 4x8
  rank: 0.875
  stride: null
  centring: mean_patch
  name: law
reducer:
  _target_: baselines.WhitenedPCA
  label: PCA II
  note: PCA II's default dimension (90%, or k when clustering) is one rule for all
    data, first picked with test accuracy in view.
  dim: null
  name: pca2
classifier:
  _target_: baselines.NearestCentroid
  label: NC
  implied: true
  metric: null
  name: centroid
table: null
figure: null
out: f1
seed: 0
n_jobs: null
cache: false
download: false
backend: threads
scheduler: null

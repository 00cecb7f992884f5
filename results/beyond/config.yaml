out: results/beyond
seed: 0
metrics: accuracy
n_jobs: null
cache: true
download: true
backend: threads
scheduler: null
report: null
whiten: null
format: png
resize: null
dataset:
  name: unset
protocol:
  name: unset
prep:
  _target_: resnet_features.ResNetFeatures
  label: ResNet-18
  note: Pretrained on ImageNet's 1.3 million labelled pictures.
  history: Its settings were chosen by test accuracy on the first half of the people
    of Yale-B and ORL.
  whitening: none
  size: 96
  cells: 6
  name: resnet
reducer:
  name: unset
classifier:
  name: unset
table:
  title: Recognisers compared (accuracy, %)
  section: beyond
  dataset:
  - use: yaleb
    q:
    - 1
    - 2
  - use: pie
    q: 1
  - use: pie49
    q: 1
  - use: orl
    q:
    - 1
    - 2
  - use: yalea
    q:
    - 1
    - 2
  - use: yaleb
    q:
    - 1
    - 2
    people: second
  - use: orl
    q:
    - 1
    - 2
    people: second
  - use: yalea
    q:
    - 1
    - 2
    people: second
  - use: synthetic
    q:
    - 1
    - 2
  protocol:
    use: splits
    repeats: 10
  rows:
  - prep:
    - none
    - twr
    - dense
    - auto
    reducer: pca2
  - prep:
    - none
    - in_scaled
    - gradientfaces
    - dense
    classifier: ridge
  - classifier:
    - lbp
    - pcanet
    - robust
  added_rows:
    classifier: ridge
  compare_with:
  - robust
  name: beyond_recognisers
---
out: results/beyond
seed: 0
metrics: accuracy
n_jobs: null
cache: true
download: true
backend: threads
scheduler: null
report: null
whiten: null
format: png
resize: null
dataset:
  name: unset
protocol:
  name: unset
prep:
  _target_: resnet_features.ResNetFeatures
  label: Dense+ResNet-18
  note: Pretrained on ImageNet's 1.3 million labelled pictures.
  history: Its settings were chosen by test accuracy on the first half of the people
    of Yale-B and ORL.
  whitening: input
  size: 96
  cells: 6
  name: resnet_input
reducer:
  name: unset
classifier:
  name: unset
table:
  title: Recognisers compared (accuracy, %)
  section: beyond
  dataset:
  - use: yaleb
    q:
    - 1
    - 2
  - use: pie
    q: 1
  - use: pie49
    q: 1
  - use: orl
    q:
    - 1
    - 2
  - use: yalea
    q:
    - 1
    - 2
  - use: yaleb
    q:
    - 1
    - 2
    people: second
  - use: orl
    q:
    - 1
    - 2
    people: second
  - use: yalea
    q:
    - 1
    - 2
    people: second
  - use: synthetic
    q:
    - 1
    - 2
  protocol:
    use: splits
    repeats: 10
  rows:
  - prep:
    - none
    - twr
    - dense
    - auto
    reducer: pca2
  - prep:
    - none
    - in_scaled
    - gradientfaces
    - dense
    classifier: ridge
  - classifier:
    - lbp
    - pcanet
    - robust
  added_rows:
    classifier: ridge
  compare_with:
  - robust
  name: beyond_recognisers
---
out: results/beyond
seed: 0
metrics: accuracy
n_jobs: null
cache: true
download: true
backend: threads
scheduler: null
report: null
whiten: null
format: png
resize: null
dataset:
  name: unset
protocol:
  name: unset
prep:
  _target_: resnet_features.ResNetFeatures
  label: ResNet-18 and dense
  note: Pretrained on ImageNet's 1.3 million labelled pictures.
  history: Its settings were chosen by test accuracy on the first half of the people
    of Yale-B and ORL.
  whitening: joined
  size: 96
  cells: 6
  name: resnet_joined
reducer:
  name: unset
classifier:
  name: unset
table:
  title: Recognisers compared (accuracy, %)
  section: beyond
  dataset:
  - use: yaleb
    q:
    - 1
    - 2
  - use: pie
    q: 1
  - use: pie49
    q: 1
  - use: orl
    q:
    - 1
    - 2
  - use: yalea
    q:
    - 1
    - 2
  - use: yaleb
    q:
    - 1
    - 2
    people: second
  - use: orl
    q:
    - 1
    - 2
    people: second
  - use: yalea
    q:
    - 1
    - 2
    people: second
  - use: synthetic
    q:
    - 1
    - 2
  protocol:
    use: splits
    repeats: 10
  rows:
  - prep:
    - none
    - twr
    - dense
    - auto
    reducer: pca2
  - prep:
    - none
    - in_scaled
    - gradientfaces
    - dense
    classifier: ridge
  - classifier:
    - lbp
    - pcanet
    - robust
  added_rows:
    classifier: ridge
  compare_with:
  - robust
  name: beyond_recognisers

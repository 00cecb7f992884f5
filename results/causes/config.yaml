out: results/causes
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
  name: unset
reducer:
  name: unset
classifier:
  name: unset
table:
  parts:
  - causes_law
  - causes_yaleb
  - causes_pie
  - causes_subsets
  - causes_clustering
  name: causes

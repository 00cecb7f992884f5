out: results/papers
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
  - 1
  - 2
  - 3
  - 4
  - 5
  - 6
  - fisher
  figure: all
  name: all

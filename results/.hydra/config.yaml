out: results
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
table:
  title: 'Table VI: clustering on AR (accuracy, %)'
  section: papers
  published: 6
  dataset: ar
  protocol: clustering
  dimensions:
    reducers:
    - pca2
    candidates:
    - 2
    - 4
    - 6
    - 8
    - 10
    - 12
    - 16
    - 20
    - 25
    - 30
    - 40
    - 50
  rows:
  - prep:
    - none
    - use: twr
      rank: 28
    - use: law
      rank: 28
    - block_twr
    reducer:
    - none
    - pca
    - pca1
    - pca2
  added_rows:
    prep:
    - none
    - use: twr
      rank: 28
    reducer:
    - none
    - pca
    - pca1
    - pca2
  compare_with:
  - twr
  transposed: true
  notes:
  - Each draw of k people averages 10 runs of k-means. TWR and LAW have rank 28. The
    LAW paper publishes no clustering.
dataset: {}
protocol: {}
prep: {}
reducer: {}
classifier: {}

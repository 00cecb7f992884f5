# Variants of the baselines that miss in Table II.
title: "Table II: variants of the baselines (accuracy, %)"
section: causes
published: 2
dataset: pie
protocol: splits
dimensions:
  reducers: [pca, pca1, pca2, pca2d]
  candidates: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0]
rows:
  - {variant: 70% of the components, prep: [none, in], reducer: {use: pca2, dim: 0.7}}
  - {variant: 90% of the components, prep: [none, in], reducer: {use: pca2, dim: 0.9}}
  - {variant: 90% of the components, reducer: {use: pca1, dim: 0.9}}
  - variant: a threshold of 3.5% of the largest value
    prep: {use: ulr, threshold: 0.035, relative: true}
    reducer: pca
  - variant: a threshold of 2.5% of the largest value
    prep: {use: ulr, threshold: 0.025, relative: true}
    reducer: [pca, pca1, pca2, pca2d]
  - {variant: transposed images, dataset: {order: row}, prep: [none, in], reducer: {use: pca2d, dim: 1.0}}
compare_with: []
notes:
  - These variants were tried with the published values in view, to look for causes. No table of the papers uses them.

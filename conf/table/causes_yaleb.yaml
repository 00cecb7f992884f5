# Variants of the baselines that miss in Table I.
title: "Table I: variants of the baselines (accuracy, %)"
section: causes
published: 1
dataset: yaleb
protocol: splits
dimensions:
  reducers: [pca, pca1, pca2, pca2d]
  candidates: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0]
rows:
  - variant: a threshold of 3.5% of the largest value
    prep: {use: ulr, threshold: 0.035, relative: true}
    reducer: [pca, pca1, pca2, pca2d]
  - {variant: 90% of the components, prep: ulr, reducer: {use: pca2, dim: 0.9}}
  - {variant: half the components, prep: in, reducer: {use: pca2, dim: 0.5}}
  - {variant: all components, prep: in, reducer: {use: pca2, dim: 1.0}}
  - {variant: transposed images, dataset: {order: row}, prep: [none, in], reducer: {use: pca2d, dim: 1.0}}
  - {variant: 4x4 cells, prep: {use: dfd, grid: 4x4}, reducer: [pca, pca2]}
compare_with: []
notes:
  - These variants were tried with the published values in view, to look for causes. No table of the papers uses them.

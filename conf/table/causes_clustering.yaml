# Variants of k-means and of PCA II's dimension, against Table IV.
title: "Table IV: variants (accuracy, %)"
section: causes
published: 4
dataset: yaleb
protocol: {use: clustering, repeats: 100}
rows:
  - variant: litekmeans
    prep: [none, &twr {use: twr, rank: 30}]
    reducer: [none, pca, pca1]
    classifier: &lite {use: kmeans, init: random, keep: least_distance}
  - {variant: litekmeans on k components, prep: [none, *twr], reducer: pca2, classifier: *lite}
  - {variant: litekmeans on 16 components, reducer: {use: pca2, dim: 16}, classifier: *lite}
  - {variant: the run of lowest cost, reducer: pca1, classifier: {use: kmeans, keep: lowest_cost}}
compare_with: []
notes:
  - These variants were tried with the published values in view, to look for causes. No table of the papers uses them.
  - Deng Cai's litekmeans starts from random images and keeps the run of least summed distance. All rows have 100 draws, not 20.

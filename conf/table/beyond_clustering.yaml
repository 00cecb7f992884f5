# Clustering under changing light.
title: "Clustering, with PCA II and k-means (accuracy, %)"
section: beyond
dataset: [yaleb, {use: yaleb, people: second}]
protocol: clustering
rows:
  - prep: [none, twr, law, block_twr, in, in_scaled, gradientfaces, weberface, zca, dense, auto]
    reducer: pca2
added_rows: {prep: [none, dense], reducer: pca2}
compare_with: [dense]
notes:
  - PCA II keeps k components. Each draw averages 10 runs of k-means.

# Changing light, on the whole sets and on the held-out halves.
title: "Changing light, with PCA II (accuracy, %)"
section: beyond
dataset:
  - {use: yaleb, q: [1, 2, 4, 8]}
  - {use: yaleb, q: [1, 2, 4, 8], people: second}
  - {use: pie, q: [1, 2, 4]}
  - {use: pie, q: [1, 2, 4], people: second}
protocol: splits
rows:
  - prep: [none, twr, law, block_twr, in, in_scaled, gradientfaces, weberface, zca, dense, auto]
    reducer: pca2
added_rows: {prep: [none, dense], reducer: pca2}
compare_with: [dense, twr]

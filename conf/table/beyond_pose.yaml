# Pose and expression.
title: "Pose and expression, with PCA II (accuracy, %)"
section: beyond
dataset: [{use: orl, q: [1, 2, 4, 6]}, {use: pie49, q: [1, 2, 4]}, yalea]
protocol: splits
rows:
  - prep: [none, twr, law, block_twr, in, in_scaled, gradientfaces, weberface, zca, dense, auto]
    reducer: pca2
added_rows: {prep: [none, dense], reducer: pca2}
compare_with: [none, dense]
notes:
  - ORL has steady light and was used in choosing settings. pie49 adds expressions to changing light.

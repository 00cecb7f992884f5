# Noise in 0 to 50% of each test image's pixels.
title: "Pixel noise in the test images, at q=4 (accuracy, %)"
section: beyond
dataset: [yaleb, orl]
protocol: {use: noise, repeats: 5}
rows:
  - prep: [none, twr, law, block_twr, in, in_scaled, gradientfaces, weberface, zca, dense, auto]
    reducer: pca2
  - {classifier: robust}
added_rows: {prep: [none, dense], reducer: pca2}
compare_with: [dense]
notes:
  - Noisy pixels get uniform random values. The training images are clean.

# A block over 0 to 50% of each test image.
title: "Block occlusion of the test images, at q=4 (accuracy, %)"
section: beyond
dataset: [yaleb, orl]
protocol: {use: occlusion, repeats: 5}
rows:
  - prep: [none, twr, law, block_twr, in, in_scaled, gradientfaces, weberface, zca, dense, auto]
    reducer: pca2
  - {classifier: robust}
added_rows: {prep: [none, dense], reducer: pca2}
compare_with: [dense]
notes:
  - The block has a random place and a smooth random texture. The training images are clean.

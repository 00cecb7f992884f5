# Every image shifted by up to 4 pixels of 32, turned by up to 10 degrees and scaled by up to 10%.
title: "Misalignment of every image, at q=2 (accuracy, %)"
section: beyond
dataset: [yaleb, orl]
protocol: {use: misalignment, repeats: 5}
rows:
  - prep: [none, ulr, in, dfd, twr, law, block_twr, in_scaled, gradientfaces, weberface, zca, dense, auto]
    reducer: pca2
  - {reducer: fisherface}
  - {classifier: [crc, lbp, pcanet, robust]}
added_rows: {classifier: ridge}
compare_with: [robust]
notes:
  - At L pixels, every image is also turned by up to 2.5 L degrees and scaled by up to 2.5 L percent.

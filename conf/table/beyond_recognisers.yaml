# Whole recognisers under light, pose and expression, on the whole sets and on the held-out halves.
title: "Recognisers compared (accuracy, %)"
section: beyond
dataset:
  - {use: yaleb, q: [1, 2]}
  - {use: pie, q: 1}
  - {use: pie49, q: 1}
  - {use: orl, q: [1, 2]}
  - {use: yalea, q: [1, 2]}
  - {use: yaleb, q: [1, 2], people: second}
  - {use: orl, q: [1, 2], people: second}
  - {use: yalea, q: [1, 2], people: second}
  - {use: synthetic, q: [1, 2]}
protocol: {use: splits, repeats: 10}
rows:
  - {prep: [none, twr, dense, auto], reducer: pca2}
  - {prep: [none, in_scaled, gradientfaces, dense], classifier: ridge}
  - {classifier: [lbp, pcanet, robust]}
added_rows: {classifier: ridge}
compare_with: [robust]

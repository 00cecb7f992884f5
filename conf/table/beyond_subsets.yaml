# Frontal light trains and harsh light tests.
title: "Lighting subsets (accuracy, %)"
section: beyond
dataset: [yaleb_subsets, {use: yaleb_subsets, people: second}]
protocol: subsets
rows:
  - prep: [none, twr, law, block_twr, in, in_scaled, gradientfaces, weberface, zca, dense, auto]
    classifier: lrc
  - {classifier: [lbp, pcanet, robust]}
added_rows: {prep: [none, dense], classifier: lrc}
compare_with: []
notes:
  - Images are 96x84, and every preprocessor has its defaults.

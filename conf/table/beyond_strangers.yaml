# Half of the people are never enrolled, and must be rejected.
title: "Open sets, at q=2 (accuracy, %)"
section: beyond
dataset: [yaleb, orl]
protocol: {use: open_set, q: 2, repeats: 5}
rows:
  - {prep: [none, dense], classifier: ridge}
  - {classifier: [pcanet, robust]}
added_rows: {classifier: ridge}
compare_with: [robust]

# Table III: frontal light trains, and the harsher subsets of Extended Yale-B test.
title: "Table III: classification under light from slight to severe (accuracy, %)"
section: papers
published: 3
dataset: yaleb_subsets
protocol: subsets
dimensions:
  reducers: [pca2]
  candidates: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0]
rows:
  - {classifier: &all [lrc, crc, src, rsc, hq_a, hq_m, {use: nmr, white: 1.0}]}
  - {prep: &twr {use: twr, rank: 80}, reducer: pca2}
  - {prep: *twr, classifier: *all}
  - {dataset: &square {resize: 96x96}, prep: law, reducer: pca2}
  - {dataset: *square, prep: law, classifier: *all}
  - {dataset: *square, prep: block_twr, reducer: pca2}
  - {dataset: *square, prep: block_twr, classifier: *all}
added_rows:
  - {prep: [none, *twr], reducer: pca2}
  - {prep: [none, *twr], classifier: *all}
compare_with: []
notes:
  - Subset 1 trains. Images are 96x84 and TWR's rank is 80; the LAW and Block TWR rows are at 96x96.

# Variants of the rows that miss in Table III.
title: "Table III: variants (accuracy, %)"
section: causes
published: 3
dataset: yaleb_subsets
protocol: subsets
rows:
  - {variant: penalty 0.0001, classifier: {use: crc, penalty: 0.0001}}
  - {variant: penalty 0.04, classifier: {use: crc, penalty: 0.04}}
  - {variant: penalty 0.02, classifier: {use: src, penalty: 0.02}}
  - {variant: inliers 0.9, classifier: {use: rsc, inliers: 0.9}}
  - {variant: 4 rounds, classifier: {use: rsc, rounds: 4}}
  - {variant: 3 rounds, classifier: {use: hq_m, rounds: 3}}
  - {variant: 15 rounds, classifier: {use: hq_a, rounds: 15}}
  - {variant: penalty 0.5, classifier: {use: nmr, penalty: 0.5, white: 1.0}}
  - {variant: rank 40, prep: {use: twr, rank: 40}, classifier: lrc}
  - {variant: penalty 1, prep: &twr {use: twr, rank: 80}, classifier: {use: crc, penalty: 1.0}}
  - {variant: the authors' penalty 0.005, prep: *twr, classifier: {use: hq_a, penalty: 0.005}}
  - {variant: penalty 0.008, prep: *twr, classifier: {use: hq_a, penalty: 0.008}}
  - variant: whitened at 192x168 with rank 160
    dataset: &original {resize: null}
    prep: &first
      _target_: sklearn.pipeline.Pipeline
      label: TWR
      steps: [[whiten, {_target_: whitening.TWR, rank: 160}], [shrink, {_target_: baselines.Resize, size: 96x84}]]
    classifier: [lrc, src]
  - {variant: whitened at 192x168 with rank 160, dataset: *original, prep: *first, reducer: pca2}
  - {variant: 8x12 patches, dataset: &square {resize: 96x96}, prep: {use: law, patch: 8x12}, classifier: lrc}
  - {variant: 12x24 patches, dataset: *square, prep: {use: law, patch: 12x24}, classifier: [lrc, crc, src]}
  - {variant: 12x24 patches, dataset: *square, prep: {use: law, patch: 12x24}, reducer: pca2}
  - {variant: at 32x32, dataset: {resize: 32x32}, prep: law, classifier: lrc}
compare_with: []
notes:
  - These variants were tried with the published values in view, to look for causes. No table of the papers uses them.

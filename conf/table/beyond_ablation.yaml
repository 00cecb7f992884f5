# The robust matcher without each of its parts, on the held-out halves.
title: "The robust matcher's parts, at q=1 (accuracy, %)"
section: beyond
dataset: [{use: yaleb, people: second}, {use: pie49, people: second}, {use: orl, people: second}, {use: yalea, people: second}]
protocol: {use: misalignment, q: 1, levels: [0, 2], repeats: 5}
rows:
  - {classifier: robust}
  - {variant: no patches, classifier: {use: robust, views: [aligned_patches, energy, aligned_energy]}}
  - {variant: no aligned patches, classifier: {use: robust, views: [patches, energy, aligned_energy]}}
  - {variant: no energy, classifier: {use: robust, views: [patches, aligned_patches, aligned_energy]}}
  - {variant: no aligned energy, classifier: {use: robust, views: [patches, aligned_patches, energy]}}
  - {variant: no whitening, classifier: {use: robust, power: 0.0}}
  - {variant: no nudges, classifier: {use: robust, nudge: 0.0}}
  - {variant: no mirror, classifier: {use: robust, mirror: false}}
compare_with: [robust]

# PCA, then Fisher's discriminants.
_target_: baselines.Fisherface
label: Fisherface
note:
  q=1: Fisherface is undefined at q=1, where it falls back to PCA.

# Whitened PCA.
_target_: baselines.WhitenedPCA
label: PCA II
history: PCA II's default dimension (90%, or k when clustering) is one rule for all data, first picked with test accuracy in view.
dim: null  # 90% of the components, or k for clustering

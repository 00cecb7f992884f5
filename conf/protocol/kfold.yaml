# Stratified k-fold cross-validation. Any scikit-learn cross-validator can be written like this.
_target_: sklearn.model_selection.StratifiedKFold
n_splits: 5
shuffle: true
random_state: ${seed}

# k-means, for protocol=clustering.
_target_: baselines.KMeans
label: KM
implied: true
history: Averaging k-means++ runs is the paper's literal reading, and was picked from three with its values in view.
n_init: 10
init: k-means++
keep: all  # average the runs, or score only the one of lowest_cost or least_distance

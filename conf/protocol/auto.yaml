# given if the data has a split of its own, otherwise splits. Setting q or repeats asks for splits.
_target_: experiments.protocols.GivenOrRandom
path: null
q: null
repeats: null
usual_q: ${dataset.q}
seed: ${seed}

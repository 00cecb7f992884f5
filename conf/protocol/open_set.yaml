# Random splits in which some people are never enrolled, and must be rejected.
_target_: experiments.protocols.OpenSetSplits
q: ${dataset.q}
strangers: 0.5  # their share of the people
repeats: 20
seed: ${seed}

# Random splits, with every image shifted, turned and scaled at random.
_target_: experiments.protocols.CorruptedSplits
kind: misalignment
levels: [0, 1, 2, 3, 4]  # at L: up to L pixels of 32, 2.5 L degrees and 2.5 L percent
q: 2
repeats: 20
seed: ${seed}

# The data's own split into training and test images.
_target_: experiments.protocols.GivenSplit
path: null  # or a file, or a folder of files, of trainIdx and testIdx: one repeat for each
seed: ${seed}

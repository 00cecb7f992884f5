defaults:
  - _self_
  - table: null
  - figure: null
  # Left out, these are filled in by the table or figure, if there is one, or else they are:
  - dataset: ${usual:dataset}        # synthetic
  - protocol: ${usual:protocol}      # the dataset's `protocol`, or splits
  - prep: ${usual:prep}              # the classifier's `prep`, or twr
  - reducer: ${usual:reducer}        # the classifier's `reducer`, or pca2
  - classifier: ${usual:classifier}  # the protocol's `classifier`, or centroid

out: null         # the output folder; null makes a new one under outputs/
seed: 0
metrics: accuracy # or all, which adds rank 5, equal error rates, and the CMC and ROC curves
n_jobs: null      # null: all cores, unless OMP_NUM_THREADS or the like says fewer
cache: true       # a folder, true for the user's cache folder, or false
download: true
backend: threads  # threads, processes or dask
scheduler: null   # a Dask scheduler's address; null starts a local cluster

report: null      # a run folder whose tables and plots to write again, instead of an experiment
whiten: null      # a folder or zip of pictures to whiten, instead of an experiment
format: png       # for whiten: png or npy
resize: null      # for whiten: HxW

# Your own faces: a folder, an archive, a .mat, .npz or .h5 file, a CSV file or a list.
_target_: experiments.data.files.load_faces
path: null
resize: null
min_images: 1
pattern: null
exclude: null
images: null
labels: null
axis: null
person_axis: null
shape: null
order: null
people: all
q: 2
protocol: auto

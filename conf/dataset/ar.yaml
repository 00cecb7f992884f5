# AR, from your own licensed copy: M-001-01.bmp to W-050-26.bmp.
_target_: experiments.data.databases.supplied_database
places: [AR, AR.zip, ar]
how_to_get: "AR is licensed: apply to its owners at https://www2.ece.ohio-state.edu/~aleix/ARdatabase.html for the 2600 cropped faces."
original: {people: 100, each: 26, size: 165x120}
pattern: ^([MWmw]-\d+)-\d+
path: null
resize: 33x30
people: all
q: [2, 4, 6, 8]
published: [6]
seen: true  # published values or test accuracy on these faces were in view when defaults were chosen

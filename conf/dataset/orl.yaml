# ORL (AT&T Laboratories Cambridge): 10 images of 40 people. Pose and expression vary, the light does not.
_target_: experiments.data.databases.picture_database
places: [orl, orl.zip, samples/orl, att_faces, att_faces.zip]
# Of the 400 pictures' pixels and people, not of the archive.
sha256: 56032d8b9a7e9b318179b4143d6a79b546251f5bef1ddf54103a5e19daf9c39f
urls:
  - https://www.cl.cam.ac.uk/research/dtg/attarchive/pub/data/att_faces.zip
download: ${download}
path: null
resize: 32x32
people: all
q: [1, 2, 4]
seen: true  # published values or test accuracy on these faces were in view when defaults were chosen

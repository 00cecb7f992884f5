# CMU PIE, pose C27, with expressions: 3329 images of 68 people at 32x32.
_target_: experiments.data.databases.mat_database
file: PIE27.mat
# The SHA-256 is a third party's, so the mirror's git blob id is accepted too.
sha256: 85d801d89de60fa83d171b3029c1b5f52cb02a5927d43b23ada015db43acc30d
git_blob: 312acb96889511bd2496bf5ce561b94cea841e48
urls:
  - https://raw.githubusercontent.com/chamwen/JPDA/b056e5eca625fc480aa605242348809f9199d5f8/data/PIE27.mat
approximation:
  file: PIE_C27_3329_from_jpeg.mat
  sha256: 77c869e310530ab10b56e102d59eda5f34fb3c09204604ee8cf1f9b8d8478aa0
  caveat: "Other data: an approximation of PIE27.mat, made from JPEG copies, whose pose is model-labelled."
download: ${download}
path: null
shape: null
order: null
resize: null
people: all
q: [1, 2, 3, 4]
published: [5]
seen: true  # published values or test accuracy on these faces were in view when defaults were chosen

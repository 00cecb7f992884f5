# CMU PIE, pose C27: 42 lights for each of 68 people at 32x32, prepared by Deng Cai.
_target_: experiments.data.databases.mat_database
file: PIE_pose27.mat
sha256: 035fdd73d5f4234d958b3c88f20bd8aae3871080246139896a23e61487134680
urls:
  - https://raw.githubusercontent.com/hiroyuki-kasai/NMFLibrary/ed44132dfe1b5495df685006b42259f0bd16bea3/data/PIE_pose27.mat
download: ${download}
path: null
shape: null
order: null
resize: null
people: all
q: [1, 2, 3, 4]
published: [2]
seen: true  # published values or test accuracy on these faces were in view when defaults were chosen

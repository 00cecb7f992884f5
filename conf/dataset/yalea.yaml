# The first Yale database, prepared by Deng Cai: 11 images of 15 people. Expression, glasses and light vary.
_target_: experiments.data.databases.optional_mat_database
places: [samples/Yale_64x64.mat, Yale_64x64.mat]
sha256: 2a40d2363ef42466e645523a8d9c5f902a136ab5d03242ca9a642db3872e52ee
urls:
  - http://www.cad.zju.edu.cn/home/dengcai/Data/Yale/Yale_64x64.mat
  - https://raw.githubusercontent.com/BrentGlassman/Data-Science-Projects/187a22876c9a16bad0e75a91732a9b7152477a7f/Yale_64x64.mat
download: ${download}
path: null
resize: 32x32
people: all
q: [1, 2, 4]
seen: true  # published values or test accuracy on these faces were in view when defaults were chosen

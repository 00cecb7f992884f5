# Extended Yale-B: 2414 images of 38 people at 32x32, prepared by Deng Cai.
_target_: experiments.data.databases.mat_database
file: YaleB_32x32.mat
sha256: 3fbbda4eb781b9bb28025189677b6727706e114eb0215bbfd718f1f4fcb54b99
urls:
  - https://raw.githubusercontent.com/coekgit/WGE_LRP/56c7be95edb3879e43431a6c2dacd4e12cec34cf/YaleB_32x32.mat
  - https://raw.githubusercontent.com/tansyab1/CNN-Sparse/c52b9c2c783bf6e350b11962781b7c2d701ce2c4/data/YaleB_32x32_ori.mat
  - http://www.cad.zju.edu.cn/home/dengcai/Data/YaleB/YaleB_32x32.mat
download: ${download}
path: null
shape: null
order: null
resize: null
people: all
q: [2, 4, 6, 8]
published: [1, 4]
seen: true  # published values or test accuracy on these faces were in view when defaults were chosen

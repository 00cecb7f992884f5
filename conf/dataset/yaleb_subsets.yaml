# Extended Yale-B's cropped originals (CroppedYale), in five lighting subsets.
_target_: experiments.data.databases.cropped_yale
# Of the 2414 pictures' names and pixels.
sha256: 52b56493136554d90bb896a10956f4f78162a38ce1c0fccf2c6ade7012740bd9
urls:
  - https://github.com/saikaisa/eigenface/archive/9e1d10d53a1e2fa42ed94e39ba9b48569fba20ad.zip
  - https://github.com/Uranium2/recognition/archive/55008b5f2ab707eb7ae4464daa727d30b858d488.zip
  # The owners' address, which is often reported dead.
  - http://vision.ucsd.edu/extyaleb/CroppedYaleBZip/CroppedYale.zip
download: ${download}
path: null
resize: 96x84
people: all
q: [2, 4, 6, 8]
protocol: subsets
published: [3]
seen: true  # published values or test accuracy on these faces were in view when defaults were chosen

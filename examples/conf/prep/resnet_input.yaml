# The network on the dense whitening of each image.
_target_: resnet_features.ResNetFeatures
label: Dense+ResNet-18
note: Pretrained on ImageNet's 1.3 million labelled pictures.
history: Its settings were chosen by test accuracy on the first half of the people of Yale-B and ORL.
whitening: input
size: 96
cells: 6

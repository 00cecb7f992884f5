"""A pretrained network as a method. docs/torch.md walks through it.

It needs `pip install torch huggingface_hub safetensors`, and downloads 47 MB of weights on first use.
"""

from functools import cache

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from whitening import ImageTransformer, dense_whitening
from whitening.arguments import check_choice, check_count

_MEAN, _SPREAD = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]  # ImageNet's colours


class ResNetFeatures(ImageTransformer):
    """Describes each image by the second stage of a ResNet-18 that was trained on ImageNet, as a row of unit length.

    Parameters
    ----------
    whitening : "none"; "input", to give the network the dense whitening of the image; or "joined", to put that
        whitening beside the features of the plain image, at half their length.
    size : the side to which images are enlarged for the network.
    cells : its map is averaged in a grid of this side.
    model : a ResNet-18 in timm's format on the Hugging Face hub.
    """

    def __init__(
        self,
        whitening: str = "none",
        size: int = 96,
        cells: int = 6,
        model: str = "timm/resnet18.a1_in1k",
        image_shape: tuple[int, int] | None = None,
    ) -> None:
        self.whitening = whitening
        self.size = size
        self.cells = cells
        self.model = model
        self.image_shape = image_shape

    def transform_images(self, images: np.ndarray) -> np.ndarray:
        if check_choice(self.whitening, "whitening", ("none", "input", "joined")) == "none":
            return self._features(images)
        white = dense_whitening(images)  # with a root mean square of one
        if self.whitening == "input":
            return self._features(0.45 + 0.225 * white)
        return np.hstack([self._features(images), white.reshape(len(white), -1) / (2 * np.sqrt(white[0].size))])

    @torch.inference_mode()
    def _features(self, images: np.ndarray) -> np.ndarray:
        size, cells, rows = check_count(self.size, "size"), check_count(self.cells, "cells"), []
        for batch in torch.tensor(images, dtype=torch.float32)[:, None].split(16):
            colour = (functional.interpolate(batch, size, mode="bilinear", antialias=True) - _MEAN) / _SPREAD
            maps = two_stages(colour.contiguous(memory_format=torch.channels_last), _weights(self.model))
            rows.append(functional.normalize(functional.adaptive_avg_pool2d(maps, cells).flatten(1)))
        return torch.cat(rows).double().numpy()


def two_stages(x: Tensor, weights: dict[str, Tensor]) -> Tensor:
    """The first half of ResNet-18 (He et al. 2016): (n, 3, h, w) -> (n, 128, h / 8, w / 8)."""

    def layer(x: Tensor, convolution: str, norm: str, stride: int = 1) -> Tensor:
        kernel = weights[f"{convolution}.weight"]
        statistics = (weights[f"{norm}.{name}"] for name in ("running_mean", "running_var", "weight", "bias"))
        return functional.batch_norm(functional.conv2d(x, kernel, None, stride, kernel.shape[-1] // 2), *statistics)

    x = functional.max_pool2d(layer(x, "conv1", "bn1", 2).relu(), 3, 2, 1)
    for block, stride in [("layer1.0", 1), ("layer1.1", 1), ("layer2.0", 2), ("layer2.1", 1)]:
        shortcut = x if stride == 1 else layer(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
        inner = layer(x, f"{block}.conv1", f"{block}.bn1", stride).relu()
        x = (layer(inner, f"{block}.conv2", f"{block}.bn2") + shortcut).relu()
    return x


@cache
def _weights(model: str) -> dict[str, Tensor]:
    return load_file(hf_hub_download(model, "model.safetensors"))

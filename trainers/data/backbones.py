"""Frozen image networks that turn one view into one feature vector."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from trainers.data.products import WEIGHTS
from trainers.data.weights import weights_folder

Weights = dict[str, Tensor]
IMAGENET_MEAN = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
IMAGENET_STD = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)
PIXELS_SIDE = 16
VGG19_BLOCKS = ((0, 2), (5, 7), (10, 12, 14, 16), (19, 21, 23, 25), (28, 30, 32, 34))


def shrink(pictures: Tensor, size: int) -> Tensor:
    """Area averages of pictures given as bytes, in [0, 1]."""
    scaled = pictures.float() / 255
    if pictures.shape[-1] % size == 0:  # the same averages, several times faster
        return functional.avg_pool2d(scaled, pictures.shape[-1] // size)
    return functional.adaptive_avg_pool2d(scaled, size)


@torch.inference_mode()
def view_features(pictures: np.ndarray, backbone: str, size: int) -> np.ndarray:
    """One row for each grey picture of (n, height, width) bytes."""
    grey = torch.from_numpy(pictures)[:, None]
    if backbone not in WEIGHTS:
        return 1 - shrink(grey, PIXELS_SIDE).flatten(1).numpy()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    colour = (shrink(grey, size) - IMAGENET_MEAN) / IMAGENET_STD
    return _network(backbone, device)(colour.to(device, memory_format=torch.channels_last)).cpu().numpy()


@cache
def _network(backbone: str, device: str) -> Callable[[Tensor], Tensor]:
    from safetensors.torch import load_file

    folder = weights_folder(backbone)
    if backbone == "dinov2":
        from transformers import Dinov2Model

        return partial(dinov2, Dinov2Model.from_pretrained(folder, use_safetensors=True).to(device).eval())
    weights = load_file(folder / "model.safetensors", device=device)
    return partial(vgg19, weights) if backbone == "vgg19" else partial(resnet, fold_batch_norms(weights))


def vgg19(weights: Weights, pictures: Tensor) -> Tensor:
    """The paper's f: the 4096 outputs of the last hidden fully connected layer. Names are timm's."""

    def layer(name: str, x: Tensor, padding: int) -> Tensor:
        return functional.conv2d(x, weights[f"{name}.weight"], weights[f"{name}.bias"], padding=padding).relu_()

    x = pictures
    for block in VGG19_BLOCKS:
        for index in block:
            x = layer(f"features.{index}", x, 1)
        x = functional.max_pool2d(x, 2)
    return layer("pre_logits.fc2", layer("pre_logits.fc1", functional.adaptive_avg_pool2d(x, 7), 0), 0).flatten(1)


def fold_batch_norms(weights: Weights) -> Weights:
    """A timm ResNet's convolutions, each with its batch norm multiplied in."""
    folded = {}
    for key, kernel in weights.items():
        if kernel.ndim == 4:
            name = key.removesuffix(".weight")
            norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
            scale = weights[f"{norm}.weight"] * (weights[f"{norm}.running_var"] + 1e-5).rsqrt()
            folded[key] = (kernel * scale.view(-1, 1, 1, 1)).contiguous(memory_format=torch.channels_last)
            folded[f"{name}.bias"] = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
    return folded


def resnet(weights: Weights, pictures: Tensor) -> Tensor:
    """Square roots of the mean responses of stages 3 and 4, which suit plain renderings better than stage 4 alone."""

    def convolve(name: str, x: Tensor, stride: int = 1) -> Tensor:
        kernel = weights[f"{name}.weight"]
        return functional.conv2d(x, kernel, weights[f"{name}.bias"], stride, kernel.shape[-1] // 2)

    x = functional.max_pool2d(convolve("conv1", pictures, 2), 3, 2, 1).relu_()
    means = []
    for stage in range(1, 5):
        index = 0
        while f"{(block := f'layer{stage}.{index}')}.conv1.weight" in weights:
            stride = 2 if index == 0 and stage > 1 else 1
            y = convolve(f"{block}.conv2", convolve(f"{block}.conv1", x, stride).relu_())
            y += convolve(f"{block}.downsample.0", x, stride) if stride > 1 else x
            x, index = y.relu_(), index + 1
        means.append(x.mean((2, 3)))
    return torch.cat(means[2:], 1).sqrt()


def dinov2(model: torch.nn.Module, pictures: Tensor) -> Tensor:
    """The class token beside the mean patch token."""
    tokens = model(pixel_values=pictures).last_hidden_state
    return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1)

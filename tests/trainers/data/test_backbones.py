import numpy as np
import pytest
import safetensors.torch
import torch
from torch import nn

from trainers.data import backbones
from trainers.data.weights import weights_folder
from trainers.errors import InputError

PICTURES = np.random.default_rng(0).integers(0, 256, (2, 224, 224), np.uint8)


def downloaded(backbone):
    try:
        return weights_folder(backbone)
    except InputError as error:
        pytest.skip(str(error))


def test_vgg19_loads_timm_weights_and_matches_the_plain_network(tmp_path, monkeypatch):
    layers, before = [], 3
    for width, count in ((64, 2), (128, 2), (256, 4), (512, 4), (512, 4)):
        for _ in range(count):
            layers += [nn.Conv2d(before, width, 3, padding=1), nn.ReLU()]
            before = width
        layers.append(nn.MaxPool2d(2))
    head = nn.ModuleDict({"fc1": nn.Conv2d(512, 4096, 7), "fc2": nn.Conv2d(4096, 4096, 1)})
    plain = nn.ModuleDict({"features": nn.Sequential(*layers), "pre_logits": head})
    for layer in layers:
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight)
    safetensors.torch.save_file(plain.state_dict(), tmp_path / "model.safetensors")
    monkeypatch.setattr(backbones, "weights_folder", lambda name: tmp_path)
    features = backbones.view_features(PICTURES, "vgg19", 224)
    backbones._network.cache_clear()
    x = (torch.from_numpy(PICTURES)[:, None] / 255 - backbones.IMAGENET_MEAN) / backbones.IMAGENET_STD
    expected = head["fc2"](head["fc1"](plain["features"](x)).relu()).relu().flatten(1)
    assert features.shape == (2, 4096) and not np.allclose(features[0], features[1], atol=1e-3)
    np.testing.assert_allclose(features, expected.detach(), atol=1e-4)


def test_resnet_matches_an_independent_implementation():
    from transformers import ResNetConfig, ResNetModel

    weights = safetensors.torch.load_file(downloaded("resnet18") / "model.safetensors")
    plain = ResNetModel(ResNetConfig(layer_type="basic", depths=[2] * 4, hidden_sizes=[64, 128, 256, 512])).eval()

    def timm_name(name):
        *path, kind, part = name.split(".")
        if path[0] == "embedder":
            return f"{'conv1' if kind == 'convolution' else 'bn1'}.{part}"
        block = f"layer{int(path[2]) + 1}.{path[4]}"
        if path[5] == "shortcut":
            return f"{block}.downsample.{int(kind != 'convolution')}.{part}"
        return f"{block}.{'conv' if kind == 'convolution' else 'bn'}{int(path[6]) + 1}.{part}"

    plain.load_state_dict({name: weights[timm_name(name)] for name in plain.state_dict()})
    x = (torch.from_numpy(PICTURES)[:, None] / 255 - backbones.IMAGENET_MEAN) / backbones.IMAGENET_STD
    stages = plain(x, output_hidden_states=True).hidden_states[3:]
    expected = torch.cat([stage.mean((2, 3)) for stage in stages], 1).detach()
    np.testing.assert_allclose(backbones.view_features(PICTURES, "resnet18", 224) ** 2, expected, atol=1e-3)


def test_dinov2_features_of_a_view_do_not_depend_on_the_others():
    downloaded("dinov2")
    both, one = (backbones.view_features(pictures, "dinov2", 56) for pictures in (PICTURES, PICTURES[:1]))
    assert both.shape == (2, 768) and not np.allclose(both[0], both[1], atol=1e-2)
    np.testing.assert_allclose(both[:1], one, atol=1e-3)

"""What is built on the PyTorch layers: the manual's code, the experiment, and the pretrained network."""

import re
import runpy
import shutil
import sys
from collections import OrderedDict
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from whitening import dense_whitening

torch = pytest.importorskip("torch")

from torch import nn  # noqa: E402


@pytest.fixture
def experiment(root):
    threads = torch.get_num_threads()
    yield SimpleNamespace(**runpy.run_path(str(root / "scripts" / "learn_whitening.py")))
    torch.set_num_threads(threads)


def test_the_manuals_examples_run(root):
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (root / "docs" / "torch.md").read_text("utf-8"), re.DOTALL):
        exec(block, names)
    assert names["layer"].log_gains.grad.any()


def test_the_experiment_writes_every_run_and_its_figure(experiment, monkeypatch, tmp_path, capsys):
    words = "--dataset synthetic --validate --seeds 1 --steps 1 --jobs 1"
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path), *words.split()])
    experiment.main()
    scores, gains = (pd.read_csv(tmp_path / f"learned_{name}.csv") for name in ("scores", "gains"))
    accuracy = scores.set_index(["condition", "whitening"])["without_network"]
    assert len(accuracy) == 14 and accuracy["aligned", "dense"] > 20 + accuracy["misaligned", "dense"]
    assert (gains["weight"] * gains["gain"] != gains["start"]).any()
    assert (tmp_path / "learned_whitening.png").stat().st_size > 10_000
    assert "learnt LAW" in capsys.readouterr().out


def test_what_is_learnt_depends_on_the_seed_and_not_on_the_test_people(experiment, faces):
    seen, *others = ((faces.images[part], faces.codes[part]) for part in np.split(np.arange(60), 3))
    first, second, reseeded = (
        experiment.trial(seen, unseen, "misaligned", "learnt LAW", seed, 3)[1]
        for unseen, seed in zip([*others, others[0]], [0, 0, 1], strict=True)
    )
    assert first == second
    assert [row["gain"] for row in first] != [row["gain"] for row in reseeded]


def test_the_experiment_identifies_from_one_image_by_cosine(experiment):
    people = np.repeat([0, 1, 2], 4)
    features = torch.eye(3)[people] * torch.arange(1, 13)[:, None]
    assert experiment.identify(features, people, 0) == 100
    assert_allclose(experiment.identify(torch.ones(12, 3), people, 0), 100 / 3)


def test_the_manual_quotes_the_stored_results(experiment, root):
    summary = experiment.summarise(pd.read_csv(root / "results" / "beyond" / "learned_scores.csv"))
    manual = (root / "docs" / "torch.md").read_text("utf-8")
    for name in experiment.WHITENINGS:
        cells = ("{:.1f} ± {:.1f}".format(*summary["accuracy"].loc[condition, name]) for condition in experiment.LEVELS)
        assert f"| {name} | {' | '.join(cells)} |" in manual


class Block(nn.Module):
    """ResNet's basic block, with the names that timm gives its weights."""

    def __init__(self, before, after):
        super().__init__()
        stride = after // before
        self.conv1, self.bn1 = nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after)
        self.conv2, self.bn2 = nn.Conv2d(after, after, 3, 1, 1, bias=False), nn.BatchNorm2d(after)
        shortcut = [nn.Conv2d(before, after, 1, stride, bias=False), nn.BatchNorm2d(after)] if stride > 1 else []
        self.downsample = nn.Sequential(*shortcut)

    def forward(self, x):
        return (self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())) + self.downsample(x)).relu()


@pytest.fixture
def resnet(root, monkeypatch):
    """The example in the working folder, and a narrow random network that stands in for the hub's."""
    torch.manual_seed(0)
    stem = {"conv1": nn.Conv2d(3, 4, 7, 2, 3, bias=False), "bn1": nn.BatchNorm2d(4), "act": nn.ReLU()}
    stages = {"layer1": nn.Sequential(Block(4, 4), Block(4, 4)), "layer2": nn.Sequential(Block(4, 8), Block(8, 8))}
    network = nn.Sequential(OrderedDict(**stem, pool=nn.MaxPool2d(3, 2, 1), **stages))
    for name, values in network.state_dict().items():
        if values.ndim == 1:
            values.uniform_(*((0.5, 1.5) if name.endswith(("var", "weight")) else (-0.2, 0.2)))
    monkeypatch.setitem(sys.modules, "huggingface_hub", SimpleNamespace(hf_hub_download=lambda *_: "weights"))
    monkeypatch.setitem(sys.modules, "safetensors.torch", SimpleNamespace(load_file=lambda _: network.state_dict()))
    shutil.copytree(root / "examples", ".", dirs_exist_ok=True)
    return network.eval()


def test_the_pretrained_method_is_resnets_first_half(resnet, faces):
    method, images = runpy.run_path("resnet_features.py")["ResNetFeatures"], faces.images[:20, :12]
    plain, on_white, joined = (method(how, 12, 1).transform(images) for how in ("none", "input", "joined"))
    white = dense_whitening(images)
    for found, grey in [(plain, images), (on_white, 0.45 + 0.225 * white)]:
        colour = (grey[..., None] - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        expected = resnet(torch.tensor(colour).float().movedim(3, 1)).mean(dim=(2, 3)).detach().numpy()
        assert_allclose(found, expected / np.linalg.norm(expected, axis=1, keepdims=True), atol=1e-5)
    assert_allclose(joined, np.c_[plain, white.reshape(20, -1) / 24])
    with pytest.raises(ValueError, match="none, input, joined; got 'both'"):
        method("both").transform(images)


def test_the_pretrained_method_runs_from_the_command_line(resnet, cli):
    run = cli("--config-dir conf -m prep=resnet,resnet_joined classifier=ridge protocol.repeats=2 prep.size=32")
    accuracy = run.read("scores").groupby("prep")["accuracy"].mean()
    assert accuracy["resnet_joined"] > accuracy["resnet"] + 20

"""The real databases, against the published numbers."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from experiments import (
    ClusteringDraws,
    CorruptedSplits,
    LightingSubsets,
    RandomSplits,
    load_dataset,
    load_faces,
    read_results,
    run_experiment,
)


@pytest.mark.parametrize(
    "words, expected",
    [
        ("dataset=yaleb prep=twr", [72.6, 88.8, 93.3, 96.0]),
        ("dataset=yaleb prep=none", [48.1, 67.3, 75.4, 80.6]),
        ("dataset=pie prep=twr reducer=pca", [93.3, 97.0, 98.4, 99.2]),
        ("dataset=yaleb prep=law", [71, 88, 93, 96]),
    ],
)
def test_the_main_rows(real_data, cli, words, expected):
    run = cli(words)
    cells = run.read("summary")
    assert list(cells["n"]) == [20] * 4
    assert_allclose(cells["mean"], expected, atol=2.5)
    assert all(f"[{published}]" in run.out for published in cells["published"])


def test_crc_the_pca_family_and_twr_reproduce_under_the_papers_rule(real_data, cli, root, tmp_path):
    (tmp_path / "table").mkdir()
    for number in (1, 2):
        text = (root / "conf" / "table" / f"{number}.yaml").read_text("utf-8")
        (tmp_path / "table" / f"core{number}.yaml").write_text(text.replace("ulr, in, dfd, twr, law, block_twr", "twr"))
    cells = cli("-m table=core1,core2", "-cd", str(tmp_path)).read("summary").query("method != 'Fisherface'")
    assert len(cells) == 72
    assert (cells["difference"].abs() <= 2.5).sum() >= 66


def test_cropped_yale_has_the_papers_subsets_as_a_folder_and_a_zip(real_data):
    faces = load_dataset("yaleb_subsets", download=False)
    assert faces.images.shape == (2414, 96, 84)
    assert list(np.bincount(faces.subsets)[1:]) == [263, 456, 455, 526, 714]
    zipped = load_dataset("yaleb_subsets", path=shutil.make_archive("yale", "zip", real_data, "CroppedYale"))
    assert zipped.is_papers
    assert len(load_faces(real_data / "CroppedYale", resize=8).images) == 2414
    assert zipped.digest == faces.digest
    scores = run_experiment(faces, ["none", "dense"], classifier="lrc", protocol="subsets").set_index(
        ["prep", "column"]
    )["accuracy"]
    assert_allclose(scores["none"], [100, 100, 87.6, 42.2], atol=2)
    assert scores["dense", "subset=5"] >= 97.5


def test_flat_matlab_images_load_upright(real_data, yaleb):
    originals = load_dataset("yaleb_subsets", resize="32x32", download=False).images.mean(axis=0)
    likeness = lambda image: np.corrcoef(image.ravel(), originals.ravel())[0, 1]  # noqa: E731
    assert likeness(yaleb.images.mean(axis=0)) > 0.9 > likeness(yaleb.images.mean(axis=0).T)


def test_researchers_own_files(real_data, yaleb):
    samples = real_data / "samples"
    assert load_faces(samples / "YaleB_32x32_features_Label.mat").digest == yaleb.digest
    orl = load_faces(samples / "orl")
    assert (orl.images.shape, orl.skipped) == ((400, 112, 92), ["README"])
    with pytest.raises(ValueError, match="Xs and Xt .* dataset.images="):
        load_faces(samples / "COIL1_vs_COIL2_v73.mat")
    assert load_faces(samples / "COIL1_vs_COIL2_v73.mat", images="Xt", labels="Yt").images.shape == (720, 32, 32)


def test_the_pie49_approximation_says_so_everywhere(real_data, cli):
    run = cli("table=5 protocol.repeats=1 protocol.k=2")
    assert set(run.read("table5")["verdict"]) == {"other data"}
    assert set(run.read("scores")["data"]) == {"other data"}
    assert "approximation" in run.out


@pytest.mark.parametrize(
    "dataset, protocol, least",
    [("yaleb", RandomSplits(2), 93.5), ("pie", RandomSplits(1), 99.0), ("yaleb", ClusteringDraws(), 85)],
)
def test_dense_whitening_reaches_its_targets(real_data, dataset, protocol, least):
    assert run_experiment(dataset, "dense", protocol=protocol)["accuracy"].mean() >= least


@pytest.mark.parametrize(
    "dataset, protocol, least",
    [
        ("yaleb", RandomSplits(1, 2), 82),
        ("yaleb", RandomSplits(2, 1), 95),
        ("yaleb", CorruptedSplits("misalignment", 2, q=2, repeats=1), 70),
        ("pie", RandomSplits(1, 2), 99),
        ("yaleb_subsets", LightingSubsets(test=5), 98),
        ("orl", RandomSplits(2, 4), 91),
        ("yalea", RandomSplits(2, 6), 88),
    ],
)
def test_the_robust_matcher_holds_everywhere_with_one_setting(real_data, dataset, protocol, least):
    assert run_experiment(dataset, classifier="robust", protocol=protocol)["accuracy"].mean() >= least


@pytest.mark.parametrize("dataset", ["yaleb", "pie", "pie49", "orl", "yalea"])
def test_auto_is_within_two_points_of_the_better_choice(real_data, dataset):
    scores = run_experiment(dataset, ["none", "dense", "auto"], protocol=RandomSplits([1, 2, 4], 10))
    means = scores.pivot_table("accuracy", "column", "prep")
    assert (means["auto"] >= means[["none", "dense"]].max(axis=1) - 2).all(), means


def test_the_committed_results_are_what_the_code_gives(real_data, root):
    stored = read_results(root / "results" / "beyond" / "scores.csv")
    stored = stored.query("table == 'beyond_light' and dataset == 'yaleb' and column == 'q=2'")
    preps = list(dict.fromkeys(stored["prep"]))
    fresh = run_experiment("yaleb", preps, protocol=RandomSplits(2))
    assert_array_equal(fresh["split"], stored["split"])
    assert_allclose(fresh["accuracy"], stored["accuracy"], atol=0.1)

import json
import re
from pathlib import Path

import pytest
import yaml
from numpy.testing import assert_allclose
from PIL import Image

from experiments import ClusteringDraws, RandomSplits, run_experiment
from experiments.cli.options import GROUPS, built_in_options

SMALL = "dataset=synthetic dataset.count=4 dataset.lights=8 dataset.shape=12x16 protocol.repeats=2"
OPTIONS = {group: built_in_options().names(group) for group in GROUPS}


def test_the_bare_command_is_a_demo_that_says_its_faces_are_generated(cli):
    run = cli("", out=None)
    (folder,) = Path("outputs").iterdir()
    assert "generated" in run.out
    assert all(f"\n{name} " in run.out for name in ["PCA II", "TWR+PCA II", "LAW+PCA II"])
    assert Image.open(folder / "demo.png").height > 3 * 32
    assert "generated" in (folder / "summary.tex").read_text("utf-8")


def test_a_run_writes_scores_summary_and_provenance(cli):
    run = cli(f"{SMALL} prep=law prep.patch=2x4 seed=3")
    scores, summary = run.read("scores"), run.read("summary")
    assert set(scores.columns) >= {"dataset", "prep", "reducer", "classifier", "column", "repeat", "accuracy"}
    assert list(scores["column"]) == ["q=1", "q=1", "q=2", "q=2", "q=4", "q=4"]
    assert_allclose(summary[["mean", "std"]], scores.groupby("column")["accuracy"].agg(["mean", "std"]))
    assert f"{summary['mean'][0]:.1f} ± {summary['std'][0]:.1f}" in run.out
    assert yaml.safe_load(Path("out/config.yaml").read_text("utf-8"))["prep"]["patch"] == "2x4"
    (record,) = json.loads(Path("out/run.json").read_text("utf-8"))["runs"]
    assert (record["seeds"], len(record["datasets"][0]["sha256"])) == ([3], 64)
    assert {"numpy", "scikit-learn", "twr-law"} <= record["versions"].keys()


def test_a_sweep_ends_in_one_table_with_swept_settings_in_the_names(cli):
    run = cli(f"-m {SMALL} prep=twr prep.rank=range(4,9,4) reducer=pca,pca2 protocol.q=1,2")
    assert run.out.count("Accuracy (%)") == 1
    cells = run.read("summary")
    assert sorted(set(cells["method"])) == [f"TWR+{r} (rank={m})" for r in ("PCA", "PCA II") for m in (4, 8)]
    assert len(cells) == 8
    assert len(run.read("comparisons")) == 12


@pytest.mark.parametrize("clustering", [False, True])
def test_every_pairing_runs_or_is_refused_with_the_reason(faces, clustering):
    split = ClusteringDraws(3, 1) if clustering else RandomSplits(2, 1)
    small = faces.images[:, ::2, :8], faces.labels
    preps, reducers, classifiers = (list(OPTIONS[group]) for group in ("prep", "reducer", "classifier"))
    classifiers = [name for name in classifiers if name not in ("robust", "pcanet")]  # they have the next test
    with pytest.raises(ValueError) as refusal:
        run_experiment(small, preps, reducers, classifiers, split)
    reasons = str(refusal.value)
    assert "(at " not in reasons  # nothing failed after starting
    assert ("Fisherface learns from labels" if clustering else "NMR works on matrices") in reasons
    workable = ["none", "pca2d"] if not clustering else [name for name in reducers if name != "fisherface"]
    heads = ["kmeans"] if clustering else [name for name in classifiers if name != "kmeans"]
    unsupervised = [name for name in preps if not clustering or name not in ("dfd", "law_fisher")]
    assert len(run_experiment(small, unsupervised, workable, heads, split)) == len(unsupervised) * len(workable) * len(
        heads
    )


@pytest.mark.parametrize("name, label", [("robust", "Robust"), ("pcanet", "PCANet")])
def test_a_recogniser_takes_the_images_as_they_are(cli, name, label):
    assert set(cli(f"{SMALL} classifier={name}").read("scores")["method"]) == {label}
    assert cli(f"table=4 {SMALL} protocol.k=2 classifier={name}", status=1).read("table4")["method"].iloc[-1] == label
    assert "negative values; use prep=none" in cli(f"{SMALL} classifier={name} prep=twr", status=2).err
    assert "use reducer=none" in cli(f"{SMALL} classifier={name} reducer=pca", status=2).err


@pytest.mark.parametrize("protocol", sorted(set(OPTIONS["protocol"]) - {"given"}))
def test_every_protocol_runs(cli, protocol):
    scores = cli(f"dataset=synthetic dataset.count=10 dataset.lights=10 dataset.shape=8x8 protocol={protocol}").read(
        "scores"
    )
    assert scores["accuracy"].between(0, 100).all()
    assert len(scores) >= 4


@pytest.mark.parametrize(
    "line, message",
    [
        ("--help", "block_twr"),
        ("prep=lwa", "Did you mean law? Choose from: auto, block_twr"),
        ("datset=yaleb", "Did you mean dataset?"),
        ("prep=law prep.pach=2x2", "Did you mean patch?"),
        ("-m prep=twr,law prep.patch=4x4", "+for.OPTION.patch=VALUE"),
        ("-m prep=twr,law +for.lwa.patch=4x4", "no job has an option lwa"),
        ("-m prep=twr,law +for.law.pach=4x4", "Did you mean patch?"),
        ("metrics=al", "Did you mean all?"),
        ("prep=[twr,law]", "use -m prep=twr,law"),
        ("prep=null", "write none"),
        ("table=7", "Choose from: 1, 2, 3"),
        ("table=1 protocol.repeat=2", "Did you mean repeats?"),
        ("prep=twr,law", "add -m"),
        ("prep", "key=value"),
        ("prep.rank=[1", "cannot read"),
        ("table=1 prep.rank=3", "also give prep=NAME"),
        ("figure=twr7 prep=dense", "prep= has no effect with figure="),
        ("figure=twr7 reducer.dim=3", "reducer= has no effect with figure="),
        ("whiten=. reducer=pca", "reducer= has no effect with whiten="),
        ("table=causes prep=dense", "prep= has no effect with table=causes"),
        ("resize=8x8", "use dataset.resize="),
        ("~dataset", "needs a dataset"),
        ("seed=${nowhere}", "nowhere"),
        ("backend=dsk", "threads, processes, dask"),
    ],
)
def test_help_and_typos_list_the_choices_without_a_slow_import(spawn, line, message):
    process = spawn(line, "-X", "importtime")
    text = "".join(process.communicate())
    assert message in text
    assert process.returncode == (0 if line == "--help" else 2)
    assert line == "--help" or text.count("error:") == len(re.findall("^(?!import time).", text, re.MULTILINE)) == 1
    assert not list(Path().iterdir())
    assert "numpy" not in text


@pytest.mark.parametrize(
    "line, message",
    [
        ("prep=twr prep.rank=99", "rank must be a count from 1 to 12"),
        ("prep=law prep.patch=40x4", "patch 40x4 does not fit"),
        ("reducer=pca classifier=nmr", "use reducer=none"),
        ("classifier=kmeans", "use protocol=clustering"),
        ("protocol.q=0", "protocol.q must be a whole number"),
        ("protocol.q=[[1,2]]", "protocol.q must be a number or a list of numbers"),
        ("protocol=given", "has no split of its own"),
        ("seed=-1", "seed must be"),
        ("n_jobs=0", "n_jobs must be"),
    ],
)
def test_impossible_settings_are_one_line_errors(cli, line, message):
    assert message in cli(f"{SMALL.removesuffix(' protocol.repeats=2')} {line}", status=2).err.splitlines()[-1]


def test_missing_data_says_which_file_goes_where(cli, tmp_path):
    assert f"Put YaleB_32x32.mat in {tmp_path / 'data'}" in cli("dataset=yaleb prep=law", status=2).err


@pytest.mark.parametrize(
    "line",
    [
        "dataset=files dataset.path=faces dataset.resize=1x2000000",
        "dataset=synthetic dataset.shape=100000x100000",
        "whiten=faces resize=100000x100000",
    ],
)
def test_impossible_sizes_are_refused(cli, save_pictures, line):
    save_pictures()
    assert "over" in cli(line, status=2).err


def test_a_run_needs_no_home(cli, no_home):
    assert len(cli(SMALL).read("scores")) == 6


@pytest.mark.parametrize("encoding, signs", [("cp1252", "±"), ("ascii", "+/-")])
def test_signs_survive_a_console_that_lacks_them(spawn, monkeypatch, encoding, signs):
    monkeypatch.setenv("PYTHONIOENCODING", encoding)
    process = spawn(f"table=4 {SMALL} dataset.shape=32x32 protocol.k=2".replace("dataset.shape=12x16", ""))
    printed = process.stdout.buffer.read().decode(encoding)
    assert process.wait() == 0
    assert signs in printed
    assert "] ~" in printed and "~ other data" in printed and "?" not in printed


def test_a_sweep_neither_merges_nor_doubles_jobs(cli):
    cells = cli(f"-m {SMALL} prep.rank=1,1.0 protocol.q=[1,2],[2,3]").read("summary")
    assert list(cells["column"]) == ["q=1", "q=2", "q=3"] * 2
    assert set(cells["n"]) == {2}
    one, full = cells.groupby("method", sort=False)["mean"].mean().items()
    assert (one[0], full[0]) == ("TWR+PCA II (rank=1)", "TWR+PCA II (rank=1.0)")
    assert one[1] < full[1]


def test_a_sweep_takes_settings_that_only_the_swept_options_have(cli):
    cells = cli(f"-m {SMALL} prep=law,block_twr prep.patch=2x4 classifier=crc,src classifier.penalty=0.1").read(
        "summary"
    )
    assert set(cells["method"]) == {"LAW+CRC", "LAW+SRC", "Block TWR+CRC", "Block TWR+SRC"}


def test_comparisons_are_printed_with_one_p_value_or_pointed_to(cli):
    assert cli(f"-m {SMALL} prep=none,twr").out.count("p (Holm)") == 1
    assert "45 paired differences are in comparisons.csv" in cli(f"-m {SMALL} prep.rank=range(1,7)").out

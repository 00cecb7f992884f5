"""Predictions are the record, and a folder of any format opens whole."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.pipeline import make_pipeline

from baselines import NMR, NearestCentroid, WhitenedPCA
from experiments import RandomSplits, load_faces, read_results, read_run
from whitening import TWR

QUICK = "dataset=synthetic dataset.count=4 dataset.lights=8 protocol.repeats=2"


@pytest.mark.parametrize(
    "words, steps",
    [("", [WhitenedPCA(), NearestCentroid()]), ("reducer=none", [NearestCentroid()]), ("classifier=nmr", [NMR()])],
)
def test_the_stored_predictions_are_the_pipelines(cli, save_pictures, words, steps):
    faces = load_faces(save_pictures())
    cli(f"dataset=files dataset.path=faces protocol.q=1 protocol.repeats=2 {words}")
    predictions = read_run("out").predictions
    for repeat, (train, test) in enumerate(RandomSplits(1, 2).split(faces.images, faces.labels)):
        model, stored = (
            make_pipeline(TWR(), *steps).fit(faces.images[train], faces.labels[train]),
            predictions.query(f"repeat == {repeat}"),
        )
        assert (list(stored["image"]), list(stored["person"])) == (list(test), list(faces.labels[test]))
        assert list(stored["source"]) == [faces.sources[row] for row in test]
        assert list(stored["predicted"]) == list(model.predict(faces.images[test]))
        second = model.classes_[np.argsort(-model.decision_function(faces.images[test]))[:, 1]]
        assert_array_equal(stored["runner_up"], second == faces.labels[test])
    assert predictions["runner_up"].any()


def test_every_accuracy_follows_from_the_predictions(cli):
    cli(f"table=4 {QUICK} protocol.k=[2,3]")
    cli("dataset=synthetic dataset.count=150 dataset.lights=3 dataset.shape=8x8 protocol.q=1 protocol.repeats=2")
    run, keys = read_run("out"), ["table", "method", "column", "repeat"]
    right = (
        (run.predictions["person"] == run.predictions["predicted"]).groupby([run.predictions[k] for k in keys]).mean()
    )
    assert_allclose(100 * right, run.scores.set_index(keys)["accuracy"].loc[right.index])
    assert len(right) == len(run.scores)
    assert_frame_equal(run.scores, read_results("out/scores.csv"))


def test_report_writes_everything_again_with_no_faces_and_no_runner(cli, contents, save_pictures):
    save_pictures()
    cli("table=fisher dataset=synthetic dataset.count=3 dataset.shape=8x8")
    cli(f"table=4 {QUICK} protocol.k=2")
    noise = "protocol=noise protocol.levels=[0,30] protocol.repeats=2"
    cli(f"-m dataset=files dataset.path=faces {noise} prep=none,twr metrics=all")
    before = contents("out")
    shutil.rmtree("faces")
    for file in [
        file
        for file in before
        if file.suffix in (".csv", ".tex", ".md") or file.match("figures/*") or file.match("report.*")
    ]:
        file.unlink()
    assert "TWR+PCA II" in cli("report=out", out=None).out
    assert contents("out") == before
    cli("report=out", out="copy")
    assert Path("copy/report.html").read_bytes() == before[Path("out/report.html")]
    assert read_run("copy").predictions.equals(read_run("out").predictions)


def test_metrics_and_reports_do_not_import_the_runner():
    modules = "experiments.reporting.outputs, experiments.reporting.report, experiments.reporting.figures.plots"
    code = f"import sys, {modules}; sys.exit(any('experiments.running' in name for name in sys.modules))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_folder_without_its_predictions_as_git_keeps_it(cli):
    before = cli(f"-m {QUICK} prep=none,twr").read("comparisons")
    shutil.rmtree("out/predictions")
    again = cli("report=out", out=None)
    assert "predictions of run are missing" in again.out
    assert read_results("out/comparisons.csv").equals(before)


@pytest.fixture
def format1():
    shutil.copytree(Path(__file__).parent / "stored" / "format1", "out")
    return {file.stem: read_results(file) for file in Path("out").glob("*.csv")}


def test_format_1_opens_whole_and_unchanged(format1, contents):
    before, run = contents("out"), read_run("out")
    assert_frame_equal(run.scores[format1["scores"].columns], format1["scores"])
    assert run.missing == ["small", "run"]
    with pytest.warns(UserWarning, match="predictions of small, run are missing"):
        assert run.predictions.empty
    assert contents("out") == before


@pytest.mark.parametrize("line", ["report=out", f"table=4 {QUICK} protocol.k=2"])
def test_format_1_is_migrated_when_it_is_added_to(cli, format1, line):
    def latex_rows():
        return [
            re.findall(".*&.*", Path(f"out/{name}.tex").read_text())
            for name in ("small", "small_fixed_dim", "table_fisher")
        ]

    latex = latex_rows()
    cli(line, out=None if "report" in line else "out")
    for name in ("scores", "summary", "dimensions", "small", "table_fisher"):
        now = read_results(f"out/{name}.csv")[format1[name].columns][: len(format1[name])]
        assert_frame_equal(now, format1[name], check_dtype=False)
    assert latex == latex_rows()
    assert read_results("out/comparisons_format1.csv").equals(format1["comparisons"])
    kept = read_results("out/comparisons.csv")[: len(format1["comparisons"])]
    assert_allclose(kept["difference"], format1["comparisons"]["difference"])
    assert kept["p"].isna().all()
    report = Path("out/report.html").read_text("utf-8")
    assert "paired tests are missing" in report and "data:image/png" in report
    manifest = json.loads(Path("out/run.json").read_bytes())
    assert (manifest["format"], len(manifest["runs"])) == (2, 3 if "report" in line else 4)

"""A researcher's study: curves, open sets, splitters, tuning, times, and what goes into the paper."""

import base64
import io
import re
import shlex
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import roc_curve, top_k_accuracy_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    PredefinedSplit,
    ShuffleSplit,
    StratifiedKFold,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline

from baselines import NMR, NearestCentroid, WhitenedPCA
from experiments import Faces, OpenSetSplits, RandomSplits, load_dataset, read_results, read_run, run_experiment
from whitening import TWR

SMALL = "dataset=synthetic dataset.count=6 dataset.lights=10 protocol.repeats=3 protocol.q=2"


@pytest.fixture(scope="module")
def crowd():
    return load_dataset("synthetic", count=14, lights=16, shape="16x12", noise=0.03)


def rates(scores, genuine):
    false, true, _ = (100 * axis for axis in roc_curve(genuine.ravel(), scores.ravel(), drop_intermediate=False))
    after = np.argmax(false >= 100 - true)
    gaps = (false + true - 100)[after - 1 : after + 1]
    eer = np.interp(0, gaps, false[after - 1 : after + 1])
    return [eer, true[false <= 1].max(), true[false <= 0.1].max()]


@pytest.mark.parametrize("classifier", [NearestCentroid(), NMR(), RidgeClassifier(), KNeighborsClassifier(3)])
def test_the_rates_are_those_of_all_match_scores(crowd, classifier):
    splits = RandomSplits(3, 2)
    found = run_experiment(crowd, None, None, classifier, splits, metrics="all")
    x = crowd.images if isinstance(classifier, NMR) else crowd.images.reshape(len(crowd.images), -1)
    for row, (train, test) in zip(found.to_dict("records"), splits.split(x, crowd.labels), strict=True):
        model = classifier.fit(x[train], crowd.labels[train])
        scores = getattr(model, "decision_function", None) or model.predict_proba
        genuine = crowd.labels[test, None] == model.classes_
        assert_allclose([row["eer"], row["tar_at_1"], row["tar_at_0.1"]], rates(scores(x[test]), genuine))
        assert_allclose(row["accuracy"], 100 * model.score(x[test], crowd.labels[test]))
        if hasattr(model, "decision_function"):
            assert_allclose(row["rank5"], 100 * top_k_accuracy_score(crowd.labels[test], scores(x[test]), k=5))


def test_two_people_have_curves_too(faces):
    pair = faces.images[:20], faces.labels[:20]
    scores = run_experiment(pair, classifier=["centroid", RidgeClassifier()], metrics="all")
    assert (scores["rank5"] == 100).all() and scores.groupby("method")["eer"].mean().max() < 45


def test_the_curves_files_agree_with_the_rates(cli):
    run = cli(f"-m {SMALL} prep=none,twr metrics=all")
    cells, cmc, roc = (run.read(name).set_index("method") for name in ("summary", "cmc", "roc"))
    assert_allclose(cmc.query("rank == 1")["rate"], cells["mean"])
    assert_allclose(cmc.query("rank == 5")["rate"], cells["rank5"])
    assert_allclose(roc.query("far == 1")["tar"], cells["tar_at_1"])
    assert f"{cells['eer'].min():.1f}" in run.out
    assert rf"\textbf{{{cells['eer'].min():.1f}" in Path("out/summary.tex").read_text()
    for name in ("cmc", "roc"):
        assert b"/Subtype /Image" not in Path(f"out/figures/{name}.pdf").read_bytes()
    cli(SMALL)
    assert not [*Path("out").glob("cmc.*"), *Path("out").glob("figures/*")]


def test_memory_for_the_curves_does_not_grow_with_the_splits():
    rng, labels = np.random.default_rng(0), np.repeat(range(300), 6)
    many = Faces(rng.random((300, 4, 4))[labels] + rng.random((1800, 4, 4)), labels, [""] * 1800)
    tracemalloc.start()
    run_experiment(many, None, None, protocol=RandomSplits(1, 60), metrics="all", n_jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * 1500 * 300 * 8  # a fifth of the sixty splits' scores


def test_the_open_set_rate_is_that_of_a_plain_loop(crowd):
    splits = OpenSetSplits(3, 3)
    found = run_experiment(crowd, protocol=splits)
    for row, (train, test) in zip(found.to_dict("records"), splits.split(crowd.images, crowd.labels), strict=True):
        model = make_pipeline(TWR(), WhitenedPCA(), NearestCentroid()).fit(crowd.images[train], crowd.labels[train])
        best, right = (
            model.decision_function(crowd.images[test]).max(axis=1),
            model.predict(crowd.images[test]) == crowd.labels[test],
        )
        known = np.isin(crowd.labels[test], crowd.labels[train])
        assert (len(model.classes_), (~known).sum()) == (7, 7 * 16)
        allowed = [level for level in best if (best[~known] >= level).mean() <= 0.01]
        assert_allclose(row["dir_at_1"], 100 * max((right & (best >= level))[known].mean() for level in allowed))
        assert_allclose(row["accuracy"], 100 * right[known].mean())


def test_the_open_set_rate_is_printed_first(cli):
    printed = cli(f"{SMALL} protocol=open_set").out
    assert 0 < printed.index("1% false alarms") < printed.index("Accuracy (%)")


@pytest.mark.parametrize(
    "cv", [StratifiedKFold(3), ShuffleSplit(3, random_state=1), GroupKFold(2), PredefinedSplit(np.arange(60) % 2), 4]
)
def test_any_splitter_gives_scikit_learns_scores(faces, cv):
    model = make_pipeline(TWR(), WhitenedPCA(), NearestCentroid())
    groups = faces.subsets if isinstance(cv, GroupKFold) else None
    expected = cross_val_score(model, faces.images, faces.labels, groups=groups, cv=cv)
    assert_allclose(run_experiment(faces, protocol=cv)["accuracy"], 100 * expected)


def test_a_splitter_from_yaml_follows_the_seed_and_may_not_leak(cli, faces):
    Path("conf/protocol").mkdir(parents=True)
    Path("conf/protocol/mine.yaml").write_text("_target_: sklearn.model_selection.ShuffleSplit\nn_splits: 2\n")
    a, b, c = (cli(f"-cd conf dataset=synthetic protocol=mine seed={seed}").read("scores") for seed in (0, 0, 1))
    assert a.equals(b) and set(a["split"]).isdisjoint(c["split"])
    with pytest.raises(ValueError, match="tests an image that it trains on"):
        run_experiment(faces, protocol=[(np.arange(40), np.arange(30, 60))])


def test_tuning_chooses_as_a_grid_search_on_the_training_images_does(crowd):
    splits, grid = RandomSplits(4, 4), {"prep.rank": [5, 6, 7], "reducer.dim": [0.7, 0.8]}
    found = run_experiment(crowd, protocol=splits, tune=grid)
    pipeline = Pipeline([("prep", TWR()), ("reducer", WhitenedPCA()), ("classifier", NearestCentroid())])
    folds = PredefinedSplit(np.arange(14 * 4) % 4)
    for row, (train, test) in zip(found.to_dict("records"), splits.split(crowd.images, crowd.labels), strict=True):
        count_right = lambda model, x, y: (model.predict(x) == y).sum()  # noqa: E731
        search = GridSearchCV(
            pipeline, {k.replace(".", "__"): v for k, v in grid.items()}, cv=folds, scoring=count_right
        )
        search.fit(crowd.images[train], crowd.labels[train])
        assert row["chosen"] == "prep.rank={prep__rank}, reducer.dim={reducer__dim}".format(**search.best_params_)
        assert_allclose(row["accuracy"], 100 * search.best_estimator_.score(crowd.images[test], crowd.labels[test]))
    assert found["chosen"].nunique() > 1


def test_tuning_never_sees_a_test_image(crowd):
    train, test = next(RandomSplits(4, 1).split(crowd.images, crowd.labels))
    scrambled = crowd.images.copy()
    scrambled[test] = np.random.default_rng(0).random(scrambled[test].shape)
    runs = [
        run_experiment((x, crowd.labels), protocol=RandomSplits(4, 1), tune={"prep.rank": [1, 2, 9]})
        for x in (crowd.images, scrambled)
    ]
    assert runs[0]["chosen"].item() == runs[1]["chosen"].item() == "prep.rank=9"


class Unfittable(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        raise AssertionError("something was fitted")

    def predict(self, X):
        return X


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"tune": {"prep.rnak": [1]}}, "Did you mean rank"),
        ({"tune": {"prep.rank": [4, 99]}}, "got 99"),
        ({"tune": {"prep.rank": 4}}, "must be a list"),
        ({"tune": {"reducer.dim": [4]}, "reducer": None}, "names no step"),
        ({"tune": {"prep.rank": [4]}, "protocol": RandomSplits([2, 1])}, "q=1 has one image a person"),
        ({"metrics": "all"}, "Unfittable has neither decision_function nor predict_proba"),
        ({"protocol": "open_set"}, "need match scores"),
        ({"protocol": OpenSetSplits(strangers=0.9)}, "fewer than two of 6 people"),
    ],
)
def test_a_bad_setting_is_refused_before_any_fitting(faces, settings, message):
    with pytest.raises(ValueError, match=message):
        run_experiment(faces, classifier=Unfittable(), **settings)


def test_options_of_a_sweep_take_their_own_settings_and_tuning(cli):
    run = cli(f"-m {SMALL} prep=none,twr,law +for.law.patch=2x4,4x4 +tune.twr.rank=[2,20]")
    scores = run.read("scores").set_index("method")
    assert list(scores.index.unique()) == [
        "PCA II",
        "TWR+PCA II (rank by CV)",
        "LAW+PCA II (patch=2x4)",
        "LAW+PCA II (patch=4x4)",
    ]
    assert (list(scores["chosen"][2:7]), "chose prep.rank=20 in 3 of 3 splits" in run.out) == (
        ["", *["prep.rank=20"] * 3, ""],
        True,
    )
    alone = cli(f"{SMALL} prep=law prep.patch=4x4", out="alone").read("scores")
    assert_array_equal(scores.loc["LAW+PCA II (patch=4x4)", "accuracy"], alone["accuracy"])


CLOCKED = """
import threading, time
spent = threading.local()
time.perf_counter = lambda: getattr(spent, "seconds", 0)
def spend(seconds): spent.seconds = time.perf_counter() + seconds
from baselines.sharing import shareable
from baselines import PCA
decompose = shareable(lambda rows: spend(100))
class Mine(ImageTransformer):
    def transform_images(self, X): spend(len(X)); return X
class Shared(PCA):
    def fit(self, X, y=None): decompose(X); return super().fit(X)
"""


def test_each_method_is_charged_in_full_for_shared_and_cached_work(spawn, own_method):
    own_method(CLOCKED)
    for _ in range(2):
        assert spawn(f"-m {SMALL} -cd conf prep=mine reducer._target_=mine.Shared reducer.dim=3,4 out=out").wait() == 0
        times = read_results("out/timing.csv")
        assert_allclose(times[["fit_seconds", "predict_seconds"]], [[12 + 100, 48]] * 2)


EXPENSIVE = """
def note(text):
    with open("calls", "a") as file:
        file.write(f"{text}\\n")
class Mine(ImageTransformer):
    def transform_images(self, X):
        if not hasattr(self, "network_"):
            note("load")
            self.network_ = np.loadtxt("weights")
        note(len(X))
        return X[:, ::16, ::16] ** self.network_
"""


def test_expensive_features_are_computed_once_in_batches_and_kept(cli, own_method):
    own_method(EXPENSIVE)
    line = "dataset=synthetic dataset.count=8 dataset.lights=16 dataset.shape=224x224 "
    line += " protocol.repeats=2 -cd conf prep=mine n_jobs=1"

    def calls(more):
        Path("calls").write_text("")
        scores = cli(f"{line} {more}").read("scores")
        words = Path("calls").read_text().split()
        return words.count("load"), [int(word) for word in words if word != "load" and int(word) > 4], scores

    Path("weights").write_text("1")
    assert calls("")[:2] == (1, [64, 64])
    loads, batches, kept = calls("classifier=crc")
    assert (loads, batches) == (1, [])
    assert kept.equals(calls("classifier=crc cache=false")[2])
    Path("weights").write_text("0.2")
    assert calls("classifier=crc")[1] == [64, 64]


def test_the_page_of_mistakes_shows_the_worst_probe_beside_its_wrong_match(cli, save_pictures, pixels, faces):
    save_pictures(name="a&b{person}/{index}.png")
    cli("dataset=files dataset.path=faces prep=none protocol.q=1")
    wrong = read_run("out").predictions.query("person != predicted")
    page = Path("out/mistakes/run.html").read_text("utf-8")
    source, count, taken_for = re.search(
        r"<figcaption>(\S+), person \S+ wrong in (\d+) .*? as person ([^<]+)</", page
    ).groups()
    its = wrong[wrong["source"] == source.replace("&amp;", "&")]
    assert int(count) == len(its) == wrong["image"].value_counts().max()
    assert taken_for.replace("&amp;", "&") in set(its["predicted"].mode())
    pair = np.array(Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]+)', page)[1]))))
    assert_array_equal(pair[:, :12], pixels[its["image"].iloc[0]])
    assert str(faces.labels[(pixels == pair[:, -12:]).all(axis=(1, 2))][0]) == taken_for[-1]
    assert Path("out/mistakes/.gitignore").read_text().endswith("*\n")


def test_latex_fits_a_paper_and_has_only_its_own_notes(cli, compile_latex, save_pictures):
    save_pictures()
    wide = "protocol=noise protocol.levels=[0,5,10,15,20,25,30,35,40,45,50,55] protocol.repeats=2"
    cli(
        f"-m dataset=files dataset.path=faces {wide} prep=dense,ulr reducer=pca2,fisherface",
        "classifier.label=" + "Wide " * 30,
        "classifier.implied=false",
        out="wide",
    )
    cli(f"{SMALL} metrics=all", out="narrow")
    text = Path("wide/summary.tex").read_text()
    assert "ULR is an adaptation" in text
    assert not re.findall("in view|Tuned|dag|undefined at q=1", text)
    assert r"\begin{table*}" in text and r"\begin{table}" in Path("narrow/summary.tex").read_text()
    assert r"\label{tab:run}" in text
    compile_latex("wide/summary.tex")
    compile_latex("narrow/summary.tex")


def test_the_committed_latex_fits_a_paper(compile_latex, root):
    compile_latex(*(shutil.copy(file, ".") for file in (root / "results").glob("*/*.tex") if file.stem != "summary"))


def test_the_study_in_the_docs_runs(cli, root, compile_latex):
    shutil.copytree(root / "examples", ".", dirs_exist_ok=True)
    page = (root / "docs" / "study.md").read_text("utf-8")
    for command in re.findall("^twr-law (.*)", page, re.MULTILINE):
        cli("", *shlex.split(command), out=None)
    for file in (
        "compare/figures/roc.pdf",
        "compare/report.html",
        "compare/mistakes/run.html",
        "sweep/figures/run_prep_sigma.pdf",
    ):
        assert Path(file).exists()
    assert set(read_results("tuned/scores.csv")["chosen"].str.partition("=")[0]) == {"prep.rank", "prep.sigma"}
    assert read_results("open/scores.csv")["dir_at_1"].between(0, 100).all()
    assert set(read_results("folds/scores.csv")["column"]) == {"4-fold"}
    compile_latex("compare/summary.tex")

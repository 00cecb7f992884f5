import importlib
import os
import re
import signal
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

from experiments import run_experiment
from experiments.running.identity import own_source

SMALL = "dataset=synthetic dataset.count=5 dataset.lights=10 protocol.repeats=4 protocol.q=2"
SCALED = """
from helper import POWER
class Mine(ImageTransformer):
    def transform_images(self, X): return X ** POWER
"""
SLOW = """
import time
class Mine(TransformerMixin, BaseEstimator):
    def fit(self, X, y): time.sleep(0.1); return self
    def transform(self, X): return X
"""


def computed(run):
    return int(re.search(r"(\d+) fits computed", run if isinstance(run, str) else run.out)[1])


@pytest.mark.parametrize("how", ["n_jobs=1", "n_jobs=3", "n_jobs=2 backend=processes"])
def test_scores_do_not_depend_on_how_they_are_run(cli, how):
    line = f"-m {SMALL} prep=law,dfd,auto classifier=centroid,hq_m cache=false"
    cli(line, out="a")
    cli(f"{line} {how}", out="b")
    assert Path("a/scores.csv").read_bytes() == Path("b/scores.csv").read_bytes()


def test_what_recomputes_and_what_does_not(cli, save_pictures, own_method):
    save_pictures()
    own_method(SCALED)
    Path("helper.py").write_text("POWER = 1")
    line = "dataset=files dataset.path=faces -cd conf prep=mine protocol.repeats=4"
    first = cli(line).read("scores")
    again = cli(f"{line} n_jobs=1")
    assert computed(again) == 1  # one split of a user's method is always run, to see that it still gives the same
    assert again.read("scores").equals(first)
    assert computed(cli(line.replace("repeats=4", "repeats=5"))) == 2
    assert computed(cli(f"{line} seed=1")) == computed(cli(f"{line} reducer.dim=3")) == 4
    assert computed(cli(f"{line} cache=false")) == 4

    Path("helper.py").write_text("POWER = 2")
    assert not cli(line).read("scores").equals(first)
    own_method(SCALED.replace("X ** POWER", "X * POWER"))
    assert computed(cli(line)) == 4
    picture = Image.open("faces/s1/1.png")
    picture.putpixel((0, 0), picture.getpixel((0, 0)) ^ 1)
    picture.save("faces/s1/1.png")
    assert computed(cli(line)) == 4


@pytest.mark.parametrize(
    "group, source",
    [
        ("prep", "class Mine(ImageTransformer):\n    def transform_images(self, X): return X ** np.loadtxt('power')\n"),
        (
            "classifier",
            "from baselines import LRC\nclass Mine(LRC):\n"
            "    def predict(self, X): return super().predict(X + np.loadtxt('power') ** 9 - 1)\n",
        ),
    ],
)
def test_a_changed_file_that_a_method_reads_makes_no_split_stale(cli, own_method, group, source):
    own_method(source, group)
    line = f"{SMALL} -cd conf {group}=mine"
    Path("power").write_text("1")
    before = cli(line).read("scores")
    Path("power").write_text("3")
    cli(line.replace("repeats=4", "repeats=1"))  # which must not vouch for the other three
    after = cli(line).read("scores")
    assert after.equals(cli(f"{line} cache=false").read("scores"))
    assert not after.equals(before)


def test_an_edit_that_the_first_split_does_not_show_recomputes_too(cli, own_method):
    source = "class Mine(TransformerMixin, BaseEstimator):\n    def transform(self, X): return X[:, :self.n_]\n"
    source += "    def fit(self, X, y): self.n_ = 500 if len(X) < 10 else 400; return self\n"
    line = f"{SMALL} -cd conf prep=mine".replace("q=2", "q=[1,2]")
    own_method(source)
    before = cli(line).read("scores")
    own_method(source.replace("400", "9"))
    assert not cli(line).read("scores").equals(before)


def test_our_own_methods_come_from_the_cache_until_their_source_changes(cli, monkeypatch):
    assert [computed(cli(SMALL)) for _ in range(2)] == [4, 0]
    read = Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda file: read(file) + b"#" * (file.name == "core.py"))
    own_source.cache_clear()
    try:
        assert computed(cli(SMALL)) == 4
    finally:
        own_source.cache_clear()


def test_worker_processes_start_before_any_other_thread(spawn):
    Path("spy.py").write_text(
        "import sys, threading\nfrom joblib.externals.loky.backend import popen_loky_posix as loky\n"
        "from whitening import TWR\nstart = loky.Popen._launch\n"
        "def launch(*args): print('threads:', threading.active_count(), file=sys.stderr); start(*args)\n"
        "loky.Popen._launch = launch\n"
    )
    process = spawn(f"{SMALL} prep._target_=spy.TWR backend=processes n_jobs=2")
    counts = re.findall(r"threads: (\d+)", process.communicate()[1])
    assert (process.returncode, counts) == (0, ["1", "1"] if os.name == "posix" else [])


def test_an_edit_that_is_not_yet_running_does_not_get_the_old_codes_scores(faces, own_method, monkeypatch):
    source = "class Mine(ImageTransformer):\n    def transform_images(self, X): return X ** 1\n"
    own_method(source)
    monkeypatch.syspath_prepend(Path.cwd())
    mine = importlib.import_module("mine")
    try:
        old = run_experiment(faces, mine.Mine(), cache="store")
        own_method(source.replace("** 1", "** 0.1"))
        assert run_experiment(faces, mine.Mine(), cache="store").equals(old)
        assert not run_experiment(faces, importlib.reload(mine).Mine(), cache="store").equals(old)
    finally:
        del sys.modules["mine"]


def test_damaged_cache_entries_are_recomputed(cli):
    first = cli(f"{SMALL} cache=store").read("scores")
    a, b, c, _ = (file for file in Path("store").rglob("*") if file.is_file())
    a.write_bytes(b"")
    b.write_bytes(b.read_bytes()[:-5])
    c.write_bytes(c.read_bytes()[:70] + b"?" + c.read_bytes()[71:])
    again = cli(f"{SMALL} cache=store")
    assert computed(again) == 3
    assert again.read("scores").equals(first)


def test_failures_lose_no_other_job_are_all_listed_and_are_never_cached(cli, own_method):
    own_method(SLOW.replace("time.sleep(0.1)", "open('present').close()"))
    line = f"-m {SMALL} -cd conf prep=twr,mine classifier=centroid,kmeans"
    run = cli(line, status=1)
    assert set(run.read("scores")["method"]) == {"TWR+PCA II"}
    assert "mine+PCA II on synthetic: FileNotFoundError" in run.err
    assert "[mine.py, line 7]" in run.err
    assert "cannot name people" in run.err
    Path("present").touch()
    assert computed(cli(line, status=1)) == 4


@pytest.mark.parametrize("how", [signal.SIGTERM, *([signal.SIGINT, signal.SIGKILL] if os.name == "posix" else [])])
def test_an_interrupted_run_resumes_with_identical_scores(cli, spawn, own_method, how):
    own_method(SLOW)
    line = "dataset=synthetic protocol.q=2 -cd conf prep=mine"
    process, deadline = spawn(f"{line} cache=store n_jobs=1 out=stopped"), time.monotonic() + 60
    while len(list(Path("store").glob("*/[!.]*"))) < 3 and time.monotonic() < deadline:
        time.sleep(0.02)
    process.send_signal(how)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    resumed = cli(f"{line} cache=store n_jobs=4")
    assert 0 < computed(resumed) <= 18
    assert resumed.read("scores").equals(cli(f"{line} cache=false n_jobs=4", out="whole").read("scores"))

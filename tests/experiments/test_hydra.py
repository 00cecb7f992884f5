"""A Hydra user's habits."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hydra import compose, initialize_config_dir
from numpy.testing import assert_allclose

from experiments import load_dataset, read_results
from experiments.cli.main import main

SMALL = "dataset=synthetic dataset.count=4 dataset.lights=8 dataset.shape=12x16 protocol.repeats=2 protocol.q=2"
SWEEP = f"-m {SMALL} prep=twr,law prep.rank=4,6"


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def shown(cli, line):
    return yaml.safe_load(cli(line, out=None).out)


def test_cfg_shows_the_options_that_follow_from_others_and_resolves_on_request(cli):
    config = shown(cli, "--cfg job dataset=yaleb_subsets classifier=lrc seed=3")
    assert (config["protocol"]["test"], config["protocol"]["seed"]) == ([2, 3, 4, 5], "${seed}")
    assert config["reducer"] == {"label": ""}
    assert shown(cli, "dataset=yaleb --cfg job --resolve")["protocol"]["q"] == [2, 4, 6, 8]
    assert shown(cli, "--cfg protocol=clustering classifier.n_init=3")["classifier"]["label"] == "KM"
    assert not list(Path().iterdir())


def test_info_and_hydras_help(spawn, root):
    assert "prep/law" in spawn("prep=law --info defaults").communicate()[0]
    assert "TogetherLauncher" in spawn("--info").communicate()[0]
    assert "--config-name" in subprocess.check_output([sys.executable, root / "run.py", "--hydra-help"], text=True)


@pytest.mark.parametrize("line, offered", [("prep=la", "prep=law_fisher"), ("prep=law prep.pa", "prep.patch=")])
def test_shell_completion(capsys, monkeypatch, root, line, offered):
    monkeypatch.setenv("COMP_LINE", f"python run.py {line}")
    assert main(["-sc", "query=bash"]) == 0
    assert offered in capsys.readouterr().out.split()
    assert "@hydra.main" in (root / "run.py").read_text()  # which Hydra's script looks for


def test_a_primary_config_and_an_overlay_of_the_users(cli):
    settings = "dataset: {count: 4, lights: 8}\nprotocol: {q: 3, repeats: 2}\nprep: {patch: 2x4}\n"
    write("conf/study.yaml", f"defaults: [config, {{override prep: law}}, _self_]\n{settings}")
    write("conf/experiment/mine.yaml", f"# @package _global_\ndefaults: [{{override /prep: law}}]\n{settings}")
    typed = cli("prep=law prep.patch=2x4 dataset.count=4 dataset.lights=8 protocol.q=3 protocol.repeats=2").read(
        "scores"
    )
    assert cli("--config-dir conf --config-name study", out="a").read("scores").equals(typed)
    assert cli("--config-dir conf +experiment=mine", out="b").read("scores").equals(typed)


def test_our_overlays(cli):
    scores = cli("+experiment=[lighting,quick] dataset=synthetic dataset.count=4").read("scores")
    assert (set(scores["prep"]), scores["repeat"].max()) == ({"none", "twr", "law", "dense"}, 2)


def test_deleting_a_group_or_a_setting(cli):
    assert set(cli(f"{SMALL} ~prep ~reducer").read("scores")["method"]) == {"NC"}
    assert cli(f"{SMALL} ~prep.rank", out="a").read("scores").equals(cli(SMALL).read("scores"))


def test_interpolation_and_unquoted_paths(cli, save_pictures, monkeypatch):
    save_pictures("home/Gesichter ä (1)")
    for name, value in {"HOME": "home", "USERPROFILE": "home", "FACES": "home/Gesichter ä (1)", "RANK": "5"}.items():
        monkeypatch.setenv(name, value)
    plain = cli("dataset=files prep.rank=5", "dataset.path=~/Gesichter ä (1)", out="Ergebnisse ä, 2").read("scores")
    line = "dataset=files dataset.path=${oc.env:FACES} prep.rank=${oc.decode:${oc.env:RANK}}"
    assert cli(line).read("scores").equals(plain)


@pytest.mark.parametrize(
    "line",
    [
        f"{SMALL} prep=law seed=5",
        "protocol.repeats=1",
        "table=4 dataset=synthetic dataset.count=4 protocol.repeats=2 protocol.k=2 prep=zca",
    ],
)
def test_a_run_is_repeated_from_its_hydra_folder(cli, line):
    cli(f"{line} hydra.run.dir=first", out=None)
    assert line.split()[-1] in yaml.safe_load(Path("first/.hydra/overrides.yaml").read_text())
    assert ".twr-law" not in Path("first/.hydra/hydra.yaml").read_text("utf-8")
    for flags in ("--config-path first/.hydra", "--config-dir first/.hydra --config-name config"):
        cli(flags)
        assert Path("out/scores.csv").read_bytes() == Path("first/scores.csv").read_bytes()


def test_a_sweeps_folder_has_hydras_files_and_one_table(cli):
    cli(f"{SWEEP} hydra.sweep.dir=sweep hydra.job.chdir=true", out=None)
    assert read_results("sweep/scores.csv")["method"].nunique() == 4
    assert Path("sweep/multirun.yaml").exists()
    assert yaml.safe_load(Path("sweep/3/.hydra/config.yaml").read_text())["prep"]["rank"] == 6
    assert list(Path().iterdir()) == [Path("sweep")]


@pytest.mark.parametrize("launcher", ["basic", "joblib", "submitit_local"])
def test_other_launchers_give_the_same_scores_and_list_every_failure(cli, spawn, root, launcher):
    line = f"-m {SMALL} -cd {root / 'examples/conf'} prep=twr classifier=centroid,nn prep.rank=4,98,99"
    cli(line, status=1)
    process = spawn(f"{line} hydra/launcher={launcher} cache=false out=other")
    errors = process.communicate()[1]
    assert process.returncode == 1
    assert "got 98" in errors and "got 99" in errors
    assert Path("other/scores.csv").read_bytes() == Path("out/scores.csv").read_bytes()


def test_optuna_maximises_the_mean_accuracy(spawn):
    sweeper = "hydra/sweeper=optuna hydra.sweeper.direction=maximize hydra.sweeper.n_trials=6 hydra.sweeper.n_jobs=2"
    process = spawn(f"-m {SMALL} {sweeper} hydra.sweeper.sampler.seed=0 prep.rank=choice(4,10,99) out=out")
    assert "1 failed:" in process.communicate()[1]
    best, cells = yaml.safe_load(Path("out/optimization_results.yaml").read_text()), read_results("out/summary.csv")
    assert_allclose(best["best_value"], cells["mean"].max())
    assert set(cells["n"].dropna()) == {2}


def test_a_tables_rows_have_defaults_lists_and_interpolation(cli, monkeypatch):
    monkeypatch.setenv("RANK", "3")
    write("conf/prep/low.yaml", "defaults: [twr, _self_]\nlabel: Low\nrank: ${oc.decode:${oc.env:RANK}}\n")
    write("conf/classifier/ridge_like.yaml", "defaults: [crc, _self_]\npenalty: 0.5\n")
    write("conf/table/base.yaml", "title: Seed ${seed}\ndataset: {use: synthetic, count: 4, q: 2}\n")
    write(
        "conf/table/mine.yaml",
        "defaults: [base, /prep@local: law, _self_]\nlocal: {patch: 2x4}\n"
        "rows: [{prep: [low, '${table.local}', {use: block_twr, rank: '${dataset.q}'}], reducer: pca}]\n",
    )
    run = cli("-cd conf table=mine seed=7")
    assert "Seed 7" in run.out
    for number, words in enumerate(["prep=twr prep.rank=3", "prep=law prep.patch=2x4", "prep=block_twr prep.rank=2"]):
        alone = cli(f"dataset.count=4 protocol.q=2 seed=7 reducer=pca {words}", out="alone").read("summary")
        assert run.read("mine")["mean"][number] == pytest.approx(alone["mean"].item())
    cli(f"-cd conf {SMALL} classifier=ridge_like")
    assert json.loads(Path("out/run.json").read_bytes())["runs"][-1]["settings"]["reducer"][0]["name"] == "none"


def test_python_finds_the_options_before_hydra_has_run():
    subprocess.run([sys.executable, "-c", "import experiments; experiments.load_dataset('synthetic')"], check=True)


def test_the_library_works_inside_the_users_own_hydra_application():
    write("theirs/app.yaml", "a: 1")
    with initialize_config_dir(str(Path("theirs").resolve()), version_base="1.3"):
        assert len(load_dataset("synthetic", count=2).labels) == 64
        assert compose("app").a == 1

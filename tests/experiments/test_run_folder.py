"""What is in an output folder survives other runs, failed runs and failed writes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from experiments import read_results

SMALL = "dataset=synthetic dataset.count=5 dataset.lights=10 protocol.repeats=4 protocol.q=2"
QUICK = "dataset=synthetic dataset.count=4 dataset.lights=6 protocol.repeats=1"


@pytest.mark.parametrize(
    "name, line",
    [
        *((name, SMALL) for name in ["config.yaml", "summary.csv", "scores.csv", "run.json", "contact_sheet.png"]),
        (".hydra/config.yaml", SMALL),
        (".hydra/overrides.yaml", SMALL),
        ("multirun.yaml", f"-m {SMALL} prep=twr,law"),
        ("1/.hydra/hydra.yaml", f"-m {SMALL} prep=twr,law"),
        ("summary.tex/inside", SMALL),
        ("report.html", f"table=4 {QUICK} protocol.k=2"),
        ("table4.tex", f"table=4 {QUICK} protocol.k=2"),
        ("figures/twr1.pdf", "figure=twr1"),
        ("figures", "figure=twr1"),
        ("demo.png", "protocol.repeats=1"),
    ],
)
def test_a_file_of_the_users_is_never_replaced(cli, contents, name, line):
    Path("out", name).parent.mkdir(parents=True)
    Path("out", name).write_text("mine")
    assert "choose another out=" in cli(line, status=2).err
    assert contents("out") == {Path("out", name): b"mine"}


def test_other_files_stay_and_an_edited_one_is_the_users(cli, contents):
    Path("out").mkdir()
    Path("out/notes.txt").write_text("mine")
    cli(SMALL)
    cli(f"{SMALL} prep=law")
    assert Path("out/notes.txt").read_text("utf-8") == "mine"
    Path("out/summary.tex").write_text("polished for the paper")
    before = contents("out")
    assert "summary.tex has been changed" in cli(SMALL, status=2).err
    assert contents("out") == before


def test_a_rerun_that_fails_costs_no_earlier_result(cli):
    before = cli(SMALL).read("scores")
    assert cli(f"-m {SMALL} prep.rank=998,999", status=1).read("scores").equals(before)
    after = cli(f"-m {SMALL} prep.rank=8,999", status=1).read("scores")
    assert after.query("table == 'run'").equals(before)
    assert set(after.query("table == 'run_incomplete'")["method"]) == {"TWR+PCA II (rank=8)"}
    assert cli(SMALL).read("scores").equals(before)
    assert not [*Path("out").rglob("*incomplete*"), *Path("out").glob("[01]")]


def test_a_table_that_lacks_its_data_does_not_replace_one_that_had_it(cli):
    before = cli(f"table=6 {QUICK} protocol.k=2").read("table6")
    assert cli("table=6").read("table6").equals(before)


@pytest.mark.parametrize("method", ["write_bytes", "replace"])
@pytest.mark.parametrize("failing_call", [3, 6, 9])
def test_a_write_that_fails_halfway_changes_nothing(cli, contents, monkeypatch, method, failing_call):
    cli(SMALL)
    before, real, calls = contents("out"), getattr(Path, method), []

    def failing(path, *arguments):
        calls.append(path)
        if len(calls) == failing_call:
            raise OSError(28, "No space left on device")
        return real(path, *arguments)

    monkeypatch.setattr(Path, method, failing)
    assert "No space left" in cli(f"{SMALL} prep=law cache=false", status=2).err
    assert contents("out") == before


def test_a_kill_between_two_files_is_undone_by_the_next_run(cli):
    before = cli(f"table=4 {QUICK} protocol.k=2").read("scores")
    dying = (
        "import os, pathlib, sys; from experiments.cli.main import main; real = pathlib.Path.replace\n"
        "def replace(path, target):\n"
        "    real(path, target)\n"
        "    if path.name == 'scores.csv': os._exit(9)\n"
        "pathlib.Path.replace = replace; main()"
    )
    assert subprocess.run([sys.executable, "-c", dying, *SMALL.split(), "out=out"], env=os.environ).returncode == 9
    assert cli(SMALL).read("scores").query("table == 'table4'").equals(before)


def test_runs_on_one_folder_at_once_keep_each_others_tables(spawn):
    processes = [spawn(f"table={number} {QUICK} protocol.k=2 out=out") for number in (4, 5, 6)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert set(read_results("out/scores.csv")["table"]) == {"table4", "table5", "table6"}
    assert len(json.loads(Path("out/run.json").read_bytes())["runs"]) == 3


def test_two_plain_runs_at_once_are_both_kept(spawn, own_method):
    own_method(
        "import pathlib, time\nclass Mine(ImageTransformer):\n    def transform_images(self, X):\n"
        "        while not pathlib.Path('out/run.json').exists(): time.sleep(0.05)\n        return X\n"
    )
    processes = [spawn(f"{SMALL} -cd conf prep={prep} out=out") for prep in ("mine", "law")]
    assert [process.wait() for process in processes] == [0, 0]
    assert dict(read_results("out/scores.csv")[["table", "prep"]].to_numpy()) == {"run": "law", "run_2": "mine"}


def test_runs_started_together_each_get_a_whole_folder(spawn):
    processes = [spawn(SMALL) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    first, second = (read_results(folder / "scores.csv") for folder in Path("outputs").iterdir())
    assert len(first) == 4
    assert first.equals(second)


def test_a_folder_keeps_the_tables_that_were_not_rerun(cli):
    cli(f"table=1 {SMALL}")
    before = Path("out/scores.csv").read_bytes()
    cli(f"{SMALL} prep=law")
    cli(f"{SMALL} prep=twr")
    assert Path("out/scores.csv").read_bytes().startswith(before)
    assert set(read_results("out/scores.csv").query("table == 'run'")["prep"]) == {"twr"}
    assert len(json.loads(Path("out/run.json").read_bytes())["runs"]) == 2
    assert b"Table I" in Path("out/report.html").read_bytes()


def test_a_folder_of_another_format_or_inside_the_data_is_refused(cli, save_pictures):
    Path("out").mkdir()
    Path("out/run.json").write_text('{"format": 99}')
    assert "has format 99" in cli(SMALL, status=2).err
    save_pictures()
    assert "inside the data" in cli("dataset=files dataset.path=faces", out="faces/results", status=2).err

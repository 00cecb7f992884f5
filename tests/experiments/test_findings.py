"""What a report says was found: causes, variants, counts, and notes that appear once."""

import re
from pathlib import Path

import pandas as pd
import pytest

from experiments import read_results
from experiments.metrics.causes import CAUSES, explained, known_causes
from experiments.metrics.verdicts import MISSES

SMALL = "dataset=synthetic dataset.count=4 dataset.lights=10 protocol.repeats=2"


def row(method, verdicts, published=(1.0, 2.0, 3.0), dataset="yaleb"):
    cells = {"column": ["q=2", "q=4", "q=6"], "published": published, "verdict": verdicts.split()}
    return pd.DataFrame(cells).assign(dataset=dataset, method=method, cause="", reproduced_by="")


def test_only_a_variant_that_reproduces_the_whole_row_explains_its_misses():
    paper, right = row("IN+PCA II", "reproduced higher inconclusive"), "reproduced " * 3
    others = [
        row("IN+PCA II (fits q=4)", "lower reproduced reproduced"),
        row("IN+PCA II (fits q=2)", "reproduced reproduced inconclusive"),
        row("IN+PCA II (two columns)", right)[:2],
        row("IN+PCA II (another table)", right, published=(1.0, 2.0, 9.0)),
        row("IN+PCA II (other faces)", right, dataset="pie"),
        row("IN+PCA I (another method)", right),
    ]
    cells = explained("table1", paper, [pd.concat(others)])
    assert list(cells["cause"]) == ["", "misprint", "unexplained"]
    assert set(cells["reproduced_by"]) == {""}
    cells = explained("table1", paper, [pd.concat(others), row("IN+PCA II (whole)", right)])
    assert list(cells["reproduced_by"]) == ["", "whole", "whole"]


@pytest.mark.parametrize("folders", [("one", "one"), ("all/papers", "all/causes")])
def test_variants_explain_a_table_in_their_own_folder_or_beside_it(real_data, cli, folders):
    Path("table").mkdir()
    head = "published: 1\ndataset: yaleb\nprotocol: {use: splits, q: [2, 4]}\ncompare_with: []\n"
    rows = "rows: [{prep: [twr, in], reducer: {use: pca2d, dim: 1.0}%s}]"
    Path("table/paper.yaml").write_text(head + "section: papers\nfile: table1\n" + rows % "")
    Path("table/other.yaml").write_text(head + "section: causes\n" + rows % ", variant: turned, dataset: {order: row}")
    assert set(cli("-cd . table=paper", out=folders[0]).read("table1")["reproduced_by"]) == {""}
    cli("-cd . table=other", out=folders[1])
    if (top := folders[0].partition("/")[0]) == "all":
        cli("report=all", out=None)
    cells = read_results(f"{folders[0]}/table1.csv")
    assert list(cells["cause"] + "," + cells["reproduced_by"]) == [",", ",", *["unstated setting,turned"] * 2]
    for page in ("summary.md", "report.html"):
        text = Path(top, page).read_text("utf-8")
        assert "own data, 2 are reproduced. Another 2 are reproduced by a variant" in text
        assert "TWR reproduces in 2 of its 2 cells" in text
    assert "| IN | 2 | 0 | 0 | 2 | 2 |" in Path(top, "summary.md").read_text("utf-8")


def test_a_folder_of_runs_gets_one_report_in_which_each_note_stands_once(cli):
    cli(f"table=beyond_light {SMALL} protocol.q=2", out="all/a")
    cli(f"table=beyond_clustering {SMALL} protocol.k=2", out="all/b c")
    cli("table=6", out="all/b c")
    printed = cli("report=all", out="copy").out
    report, summary = (Path("copy", name).read_text("utf-8") for name in ("report.html", "summary.md"))
    assert report.count("one rule for all data") == report.count("Tuned by test accuracy") == 1
    assert report.count('<a href="#note-') >= 2
    for text in (report, printed):
        assert text.count("Not run: AR is licensed") == 1
        assert "not run<" not in text.replace(">not run</th>", "") and "not run [" not in text
    assert "±" not in summary
    links = [link.replace("%20", " ").partition("#") for link in re.findall(r"\]\((.*?)\)", summary)]
    assert len(links) > 4
    assert all(f'id="{name}"' in Path("copy", file).read_text("utf-8") for file, _, name in links if name)
    assert all(Path("copy", file).exists() for file, _, _ in links)
    assert not Path("all/report.html").exists()


def test_folders_that_would_count_a_table_twice_are_refused(cli, contents):
    for name in "ab":
        cli(SMALL, out=f"all/{name}")
    before = contents("all")
    assert "have a table named run" in cli("report=all", out=None, status=2).err
    assert contents("all") == before


def test_the_terminal_has_the_result_first_then_the_half_that_ran_and_two_notes(cli):
    lines = cli(f"table=1 {SMALL} protocol.q=3 dataset.people=second").out.splitlines()
    assert lines[0].startswith("Table I:")
    assert lines[-4].startswith("synthetic (second half): 20 images of 32x32, 2 people with 10 each")
    assert re.search(r"\(\d+ more in report.html.\)$", lines[-2])


def test_every_committed_miss_has_a_cause_and_every_listed_cause_a_published_row(root):
    cells = read_results(root / "results" / "papers" / "summary.csv")
    assert set(cells["cause"][cells["verdict"].isin(MISSES)]) == set(CAUSES)
    published = cells.dropna(subset="published")[["table", "method", "column"]].to_numpy().tolist()
    assert known_causes().keys() <= {(table, name, c) for table, name, column in published for c in (column, "")}
    assert len((root / "results" / "summary.md").read_text("utf-8").splitlines()) <= 150

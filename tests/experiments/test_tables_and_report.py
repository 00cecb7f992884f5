import csv
import html
import io
import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from baselines import PCA, ImageCentredPCA, TwoDPCA, WhitenedPCA
from experiments import RandomSplits, load_dataset, run_experiment
from experiments.data.synthetic import generate_faces
from whitening import fisher_ratio, law

SMALL = "dataset=synthetic dataset.count=4 dataset.lights=10 protocol.repeats=2"
NAMES = ["HQ_A", "50%", "a&b", "<b>", "=1+1", "None", "'007", "[x] $y^2$ #1 ~ \\ {z} | --"]


@pytest.mark.parametrize("name, tables", [("causes", 5), ("beyond", 10)])
def test_every_table_is_well_formed_and_fails_only_for_want_of_data(cli, name, tables):
    cells = cli(f"table={name} protocol.repeats=1", status=1).read("summary").query("dataset != 'synthetic'")
    assert cells["table"].nunique() == tables
    assert cells["note"].str.startswith("Put ").all()
    assert not cells["method"].str.contains(r"no\. \d").any()


@pytest.mark.parametrize("words, typed", [("reducer=pca reducer.dim=3", 3), ("reducer=pca reducer.dim=0.9", 10)])
def test_a_typed_dimension_stands(cli, words, typed):
    cells = cli(f"table=1 {SMALL} protocol.q=3 {words}").read("table1")
    added = cells[cells["method"].str.contains("dim=")]
    assert (list(added["dim"]), added["fixed_dim"].count()) == ([typed] * 3, 0)


def test_a_dimension_in_a_tables_file_stands_and_no_label_switches_the_rule(cli):
    Path("conf/table").mkdir(parents=True)
    Path("conf/table/mine.yaml").write_text(
        "dimensions: {reducers: [pca], candidates: [5]}\n"
        "rows: [{reducer: {use: pca, dim: 2}}, {variant: dim=any, prep: twr, reducer: pca}]"
    )
    assert list(cli(f"-cd conf table=mine {SMALL} protocol.q=3").read("mine")["dim"]) == [2, 5]


def test_the_papers_rule_picks_dimensions_on_unprocessed_faces_and_reuses_them(cli):
    run = cli(f"table=1 {SMALL} protocol.q=3")
    cells, tried = run.read("table1").set_index("method"), run.read("dimensions").query("reducer == 'pca2'")
    assert cells.loc["PCA II", "mean"] == pytest.approx(tried["mean_unprocessed"].max())
    assert cells.loc["TWR+PCA II", "dim"] == cells.loc["PCA II", "dim"]
    blind = run_experiment(load_dataset("synthetic", count=4, lights=10), "twr", protocol=RandomSplits(3, 2))
    assert cells.loc["TWR+PCA II", "mean_fixed_dim"] == pytest.approx(blind["accuracy"].mean())
    assert "chosen by test accuracy" in run.out
    assert set(cells["verdict"]) == {"other data"}
    assert set(cells.index[cells["calibrated"]].str[:3]) == {"ULR", "DFD"}


@pytest.mark.parametrize("kind", [PCA, ImageCentredPCA, WhitenedPCA, TwoDPCA])
@pytest.mark.parametrize("dims", [[1, 3, 0.5, 5, 0.9, 1.0], [1, 2, 3, 4, 5, 99]])
def test_dimensions_that_are_scored_together_score_as_each_does_alone(faces, kind, dims):
    run = partial(run_experiment, faces, None, protocol=RandomSplits(2, 3))
    if 99 in dims:
        with pytest.raises(ValueError, match=r"^[^;]*dim=99[^;]*; got 99 \(at q=2\)$"):
            run([kind(dim) for dim in dims])
    else:
        assert run([kind(dim) for dim in dims]).equals(pd.concat([run(kind(dim)) for dim in dims], ignore_index=True))


def test_table_six_runs_on_files_in_ars_layout(cli, tmp_path, compile_latex):
    made, folder = generate_faces(100, 26, shape=(55, 40)), tmp_path / "data" / "AR"
    folder.mkdir(parents=True)
    for index, image in enumerate(made.images):
        person, shot = divmod(index, 26)
        picture = Image.fromarray(np.rint(255 * image).astype(np.uint8)).convert("RGB").resize((120, 165))
        picture.save(folder / f"{'MW'[person // 50]}-{person % 50 + 1:03}-{shot + 1:02}.bmp")
    run = cli("table=6 protocol.repeats=2")
    assert "2600 images of 33x30, 100 people with 26 each" in run.out
    cells = run.read("table6").dropna(subset="published")
    assert len(cells) == 40
    assert set(cells["verdict"]) <= {"reproduced", "inconclusive", "higher", "lower"}
    assert cells["note"].str.startswith("Unverified copy").all()
    assert "ar (unverified copy)" in run.out
    assert "Preprocessed by LAW" in Path("out/table6.tex").read_text("utf-8")
    assert 'class="lower"' in Path("out/report.html").read_text("utf-8")
    compile_latex("out/table6.tex", "out/table6_fixed_dim.tex")


@pytest.mark.parametrize("size, counts", [((12, 16), [26] * 100), ((120, 165), [25, 27] + [26] * 98)])
def test_ar_without_its_sizes_or_counts_is_other_data(size, counts):
    Path("AR").mkdir()
    Image.effect_noise(size, 50).save(noise := io.BytesIO(), "BMP")
    for person, count in enumerate(counts):
        for shot in range(count):
            Path(f"AR/{'MW'[person // 50]}-{person % 50 + 1:03}-{shot + 1:02}.bmp").write_bytes(noise.getvalue())
    faces = load_dataset("ar", path="AR")
    assert (faces.is_papers, faces.caveat[:35]) == (False, "Other data: this copy is unverified")


def test_without_ar_its_cells_say_why_they_did_not_run(cli):
    cells = cli("table=6").read("table6")
    assert set(cells["verdict"]) == {"not run"}
    assert cells["note"].str.contains("apply to its owners").all()


def test_missing_databases_fail_their_tables_and_lose_nothing_else(cli):
    run = cli("table=all", status=1)
    assert "Put PIE_pose27.mat in" in run.err
    assert run.read("summary")["published"].count() == 420
    assert len(list(Path("out/figures").glob("*.pdf"))) == len(list(Path("out/figures").glob("*.png"))) == 10
    report = Path("out/report.html").read_text("utf-8")
    assert report.count('src="data:image/png') == 10
    assert not re.search(r'(src|href)="(?!data:|#)', report)


def test_the_fisher_table_takes_any_dataset(cli):
    run = cli("table=fisher dataset=synthetic dataset.count=4")
    cells, faces = run.read("table_fisher").set_index("patch"), load_dataset("synthetic", count=4)
    assert (len(cells), cells["published_on_frgc"].count()) == (21, 20)
    assert_allclose(cells.loc["4x8", "ratio"], fisher_ratio(law(faces.images), faces.labels))
    assert "FRGC" in run.out


def test_rows_can_be_added_to_the_subsets_and_corruption_tables(cli):
    line = "table=3 dataset=synthetic dataset.count=3 dataset.lights=10 dataset.shape=84x84 reducer=pca"
    assert list(cli(f"{line} protocol.test=5").read("table3")["method"][-2:]) == ["PCA", "TWR+PCA"]
    cells = cli(f"table=beyond_noise {SMALL} protocol.levels=[0,50] prep=twr prep.rank=9").read("beyond_noise")
    assert cells["method"].iloc[-1] == "TWR+PCA II (rank=9)"
    assert Image.open("out/figures/beyond_noise.png").width > 500


def test_a_corruption_table_swept_over_q_keeps_each_q_apart(cli):
    cells = cli(f"-m table=beyond_noise {SMALL} protocol.levels=0 protocol.q=1,2").read("beyond_noise")
    assert {"PCA II (q=1)", "PCA II (q=2)"} <= set(cells["method"])
    assert set(cells["n"]) == {2}


def test_names_stay_text_everywhere(cli, compile_latex):
    Path("conf/classifier").mkdir(parents=True)
    for index, name in enumerate(NAMES):
        quoted = name.replace("'", "''")
        Path(f"conf/classifier/c{index}.yaml").write_text(f"_target_: baselines.LRC\nlabel: '{quoted}'\n")
    choices = ",".join(f"c{index}" for index in range(len(NAMES)))
    run = cli(f"-m {SMALL} -cd conf protocol=noise protocol.levels=[0,9] prep=none reducer=none classifier={choices}")
    assert all(f"\n{name} " in run.out for name in NAMES)
    for file in ("scores", "summary"):
        assert list(dict.fromkeys(run.read(file)["method"])) == NAMES
    for file in Path("out").glob("*.csv"):
        assert not [
            cell for row in csv.reader(file.read_text("utf-8").splitlines()) for cell in row if cell.startswith("=")
        ]
    headings = re.findall(r"<tr><th>([^<]*)</th><td", Path("out/report.html").read_text("utf-8"))
    assert [html.unescape(heading) for heading in headings[: len(NAMES)]] == NAMES
    assert r"| \<b\> |" in Path("out/summary.md").read_text("utf-8")
    latex = Path("out/summary.tex").read_text("utf-8")
    assert all(
        text in latex for text in [r"HQ\_A &", r"50\% &", r"a\&b &", r"\textless{}b\textgreater{} &", r"\textbf{"]
    )
    compile_latex("out/summary.tex")


def test_a_carriage_return_in_a_label_stays_in_its_cell(cli):
    scores = cli(SMALL, "prep.label=one\rtwo").read("scores")
    assert set(scores["method"]) == {"one\rtwo+PCA II"}
    with Path("out/summary.csv").open(newline="", encoding="utf-8") as file:
        assert len(list(csv.reader(file))) == 4

"""The manual's examples run, and its tables of accuracy are those of results/."""

import re
import shutil

import pytest

from experiments import read_results


def test_the_python_examples_in_the_docs_run(root, save_pictures, cli):
    shutil.copy(save_pictures("my_faces") / "s1" / "1.png", "new.png")
    cli("dataset=files dataset.path=my_faces", out="my_run")
    blocks = 0
    for page in [root / "README.md", *sorted((root / "docs").glob("*.md"))]:
        if page.name == "torch.md":  # test_torch_modules.py runs its examples
            continue
        names = {"__name__": "page"}
        for block in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            if "SLURM" not in block:
                exec(block, names)
                blocks += 1
    assert blocks >= 5


def test_no_command_in_the_docs_has_an_unquoted_glob_which_zsh_would_reject(root):
    pages = [page.read_text("utf-8") for page in (root / "README.md", *(root / "docs").glob("*.md"))]
    commands = [line for page in pages for line in re.findall(r"^(?:twr-law|python) [^#\n]*", page, re.MULTILINE)]
    assert len(commands) > 10
    assert not [line for line in commands if re.search(r"[\[*?($]", re.sub("'[^']*'", "", line))]


RECOGNISERS = [("recognisers", "yaleb", "q=2"), ("misalignment", "yaleb", "misalignment=2")]
POSE = [("recognisers", "orl", "q=2"), ("recognisers", "yalea", "q=2")]
SUBSETS = [("subsets", "yaleb_subsets", f"subset={subset}") for subset in (4, 5)]
NOISE = ("noise", "orl", "noise=20")
PIE = [("recognisers", "pie", "q=1"), ("recognisers", "pie49", "q=1")]
FIRST, LAST = (("recognisers", name, "q=1") for name in ("yaleb", "synthetic"))


@pytest.mark.parametrize(
    ("page", "corner", "rows", "others"),
    [
        ("README.md", "Accuracy", [*RECOGNISERS, *POSE, SUBSETS[0], NOISE], ["Robust"]),
        (
            "docs/robust.md",
            "Faces, at",
            [FIRST, *RECOGNISERS, *PIE, *POSE, *SUBSETS, NOISE, LAST],
            ["LBP", "PCANet", "ResNet-18+Ridge", "Robust"],
        ),
    ],
)
def test_a_table_of_accuracies_has_the_committed_results(root, page, corner, rows, others):
    means = read_results(root / "results/beyond/summary.csv").set_index(["table", "dataset", "column", "method"])[
        "mean"
    ]
    lines = re.search(rf"^\| {corner}.*?\n\n", (root / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)[0]
    for line, (table, dataset, column) in zip(lines.strip().splitlines()[2:], rows, strict=True):
        head = "LRC" if table == "subsets" else "PCA II"
        found = [
            means.get((f"beyond_{table}", dataset, column, name))
            for name in (head, f"TWR+{head}", f"Dense+{head}", *others)
        ]
        assert [cell.strip(" *") for cell in line.split("|")[2:-1]] == [f"{x:.1f}" if x else "" for x in found], line

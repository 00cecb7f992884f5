"""The built product, away from the checkout. Its dependencies are this environment's, so no network is used."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def installed(root, tmp_path):
    """Run `twr-law` from a wheel, with the checkout off the path."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"]
    subprocess.run(build, cwd=root, check=True, capture_output=True)
    shutil.unpack_archive(next((tmp_path / "dist").glob("*.whl")), tmp_path / "site", "zip")
    entry = re.search(r"twr-law = (.*):main", next((tmp_path / "site").glob("*/entry_points.txt")).read_text("utf-8"))[
        1
    ]
    path = [str(tmp_path / "site"), *(folder for folder in sys.path if folder and Path(folder) != root)]

    def run(*words):
        code = f"import sys, {entry} as cli; assert 'site' in cli.__file__; sys.exit(cli.main())"
        command = [sys.executable, "-S", "-c", code, *words, "download=false"]
        return subprocess.check_output(command, text=True, env={**os.environ, "PYTHONPATH": os.pathsep.join(path)})

    return run


def test_a_wheel_runs_the_demo_a_table_and_the_users_method_on_their_faces(installed, root, save_pictures):
    assert "LAW+PCA II" in installed()
    assert "Not run: AR" in installed("table=6", "out=six")
    assert ",58.8," in Path("six/table6.csv").read_text("utf-8")
    assert Path("six/report.html").exists()
    shutil.copytree(root / "examples", ".", dirs_exist_ok=True)
    save_pictures()
    assert "SQI+PCA II" in installed("--config-dir", "conf", "dataset=files", "dataset.path=faces", "prep=sqi")


def test_without_pytorch_the_layers_say_what_to_install_and_nothing_else_imports_it(root):
    packages = ("whitening", "baselines", "experiments")
    files = [file.relative_to(root) for package in packages for file in (root / package).rglob("*.py")]
    others = [file for file in files if file.parts[:2] != ("whitening", "torch")]
    assert not [file for file in others if re.search(r"(import|from) \S*\btorch", (root / file).read_text("utf-8"))]
    code = "import sys; sys.modules['torch'] = None; import whitening.torch"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "twr-law[torch]" in done.stderr.splitlines()[-1]

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

from experiments import load_dataset, read_results
from experiments.cli.main import main
from experiments.data.synthetic import generate_faces

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("WHITENING_DATA") or ROOT / "no data").resolve()

CACHE_VARIABLES = ("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA")  # as platformdirs reads them

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TWR_LAW_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"a skip is not allowed here: {report.longrepr}"
    return report


pytest_make_collect_report = pytest_runtest_makereport  # for a whole file that is skipped


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """An empty working folder, data folder and cache, and no network beyond loopback."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("WHITENING_DATA", str(tmp_path / "data"))
    for variable in CACHE_VARIABLES:
        monkeypatch.setenv(variable, str(tmp_path / "user cache"))
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    monkeypatch.setattr(sys, "path", list(sys.path))
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        assert host in ("127.0.0.1", "localhost", "::1", None), f"a test tried to reach {host}"
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture
def no_home(tmp_path, monkeypatch):
    """A home and cache folder that nobody can write, not even root."""
    (tmp_path / "a file").touch()
    monkeypatch.delenv("WHITENING_DATA")
    for variable in ("HOME", *CACHE_VARIABLES):
        monkeypatch.setenv(variable, str(tmp_path / "a file" / "home"))


@pytest.fixture
def link():
    """Make a symbolic link, which Windows allows only to some users."""

    def make(path, target):
        try:
            Path(path).symlink_to(target)
        except OSError as error:
            pytest.skip(f"needs symbolic links: {error}")

    return make


@pytest.fixture
def contents():
    """Every file below a folder, but for the lock."""
    return lambda folder: {
        file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file() and file.suffix != ".lock"
    }


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def real_data(isolated, monkeypatch):
    needed = ["YaleB_32x32.mat", "PIE_pose27.mat", "PIE_C27_3329_from_jpeg.mat", "CroppedYale", "samples"]
    if missing := [name for name in needed if not (DATA / name).exists()]:
        pytest.skip(f"needs the real faces: $WHITENING_DATA lacks {', '.join(missing)}")
    monkeypatch.setenv("WHITENING_DATA", str(DATA))
    return DATA


@pytest.fixture
def yaleb(real_data):
    return load_dataset("yaleb", download=False)


@pytest.fixture(scope="session")
def faces():
    """Six generated people under ten lights, oblong so that a transposition shows."""
    return generate_faces(6, 10, shape=(16, 12))


@pytest.fixture(scope="session")
def pixels(faces):
    return np.rint(255 * faces.images).astype(np.uint8)


@pytest.fixture
def save_pictures(faces, pixels):
    """Write the generated faces as files, named by a format of `person` and `index`."""

    def save(folder="faces", name="s{person}/{index}.png", convert=Image.fromarray, **options):
        for index, (image, person) in enumerate(zip(pixels, faces.labels, strict=True)):
            file = Path(folder) / name.format(person=person, index=index % 10 + 1)
            file.parent.mkdir(parents=True, exist_ok=True)
            convert(image).save(file, **options)
        return Path(folder)

    return save


@pytest.fixture
def cli(capsys):
    """Run the command line in this process, with no downloads and, unless told otherwise, into ./out."""

    def run(line, *words, status=0, out="out"):
        before = set(sys.modules)
        extra = ["download=false", *([f"out={out}"] if out else [])]
        found = main([*line.split(), *words, *extra])
        for name in set(sys.modules) - before:  # a new process would import the user's files anew
            if str(getattr(sys.modules[name], "__file__", "")).startswith(str(Path.cwd())):
                del sys.modules[name]
        printed = capsys.readouterr()
        assert found == status, printed.err
        return SimpleNamespace(out=printed.out, err=printed.err, read=lambda name: read_results(f"{out}/{name}.csv"))

    return run


@pytest.fixture
def spawn():
    """Start `python run.py` as a process of its own."""
    started = []

    def start(line, *python_options):
        command = [sys.executable, *python_options, str(ROOT / "run.py"), *line.split(), "download=false"]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def own_method():
    """Write `mine.py` and `conf/GROUP/mine.yaml` as a user would."""

    def write(source, group="prep", yaml=""):
        header = "import numpy as np\nfrom sklearn.base import *\nfrom whitening import ImageTransformer\n"
        Path("mine.py").write_text(header + source)
        Path("conf", group).mkdir(parents=True, exist_ok=True)
        Path("conf", group, "mine.yaml").write_text("_target_: mine.Mine\n" + yaml)

    return write


@pytest.fixture(scope="session")
def options():
    """The names of a group's options."""
    return lambda group: sorted(file.stem for file in (ROOT / "conf" / group).glob("*.yaml"))


@pytest.fixture
def compile_latex():
    """Typeset files in a paper of IEEEtran's two columns, into which they must fit."""
    if not shutil.which("pdflatex") or subprocess.run(["kpsewhich", "IEEEtran.cls"], capture_output=True).returncode:
        pytest.skip("needs pdflatex and IEEEtran")

    def run(*files):
        inputs = "".join(f"\\input{{{Path(file).as_posix()}}}\\clearpage" for file in files)
        Path("all.tex").write_text(
            rf"\documentclass{{IEEEtran}}\usepackage{{booktabs}}\begin{{document}}{inputs}\end{{document}}"
        )
        for _ in range(2):
            log = subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], capture_output=True, errors="replace")
            assert log.returncode == 0, log.stdout
        assert not re.findall("Overfull.*|.*multiply.defined.*|Float too large.*", log.stdout)

    return run

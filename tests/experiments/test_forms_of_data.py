"""One face set, saved in each way that researchers keep theirs, gives one result: command in, files out."""

import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.io import savemat
from sklearn.pipeline import make_pipeline

from baselines import NearestCentroid, WhitenedPCA
from experiments import RandomSplits, load_dataset, load_faces, run_experiment
from whitening import TWR


class Saver:
    """Each method writes the faces in one form and returns the words that load it."""

    def __init__(self, x, people):
        self.x, self.shots = x, len(x) // people
        self.y, self.shot = np.repeat(np.arange(1, people + 1), self.shots), np.arange(len(x)) % self.shots
        self.train = self.shot < self.shots // 2
        self.rows, self.columns = x.reshape(len(x), -1), x.swapaxes(1, 2).reshape(len(x), -1)
        self.grid = x.reshape(people, self.shots, *x.shape[1:])
        self.shape = "dataset.shape={}x{}".format(*x.shape[1:])
        self.indices = {"trainIdx": np.flatnonzero(self.train) + 1.0, "testIdx": np.flatnonzero(~self.train) + 1.0}

    def names(self, template, sides=("train", "test")):
        return [
            template.format(p=p, s=s, P=chr(64 + p), S=chr(97 + s), side=sides[not train], group="ab"[p > 3])
            for p, s, train in zip(self.y.tolist(), self.shot.tolist(), self.train, strict=True)
        ]

    def pictures(self, template, *sides):
        for name, image in zip(self.names(template, *sides), self.x, strict=True):
            Path("faces", name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(image).save(Path("faces", name))
        return "faces"

    def sheet(self, rows, heading=None, separator=",", name="faces.csv"):
        lines = [separator.join(map(str, row)) for row in [*([heading] if heading else []), *rows]]
        Path(name).write_text("\n".join(lines) + "\n")
        return name

    def listed(self, row, heading=None, separator=","):
        self.pictures("photos/{S}{P}.png")
        return self.sheet([[line] for line in self.names(row)], heading and [heading], name="faces/list.txt")

    def npz(self, **arrays):
        np.savez("faces.npz", **arrays)
        return "faces.npz"

    def mat(self, **variables):
        savemat("faces.mat", variables, oned_as="column")
        return "faces.mat"

    def flat_mat(self, **more):
        return f"{self.mat(fea=self.columns, gnd=self.y, **more)} {self.shape}"

    def npy(self, **arrays):
        Path("faces").mkdir()
        for name, array in arrays.items():
            np.save(f"faces/{name}.npy", array)
        return "faces"

    def sides(self, *names):
        parts = self.x[self.train], self.y[self.train], self.x[~self.train], self.y[~self.train]
        return dict(zip(names, parts, strict=True))

    def h5(self, **arrays):
        with h5py.File("faces.h5", "w") as file:
            file.update(arrays)
        return "faces.h5"

    def cells(self):
        cells = np.empty(len(self.grid), object)
        cells[:] = [np.moveaxis(stack, 0, 2) for stack in self.grid]
        return self.mat(faces=cells)

    def struct(self):
        struct = np.empty(self.grid.shape[:2], [("Image", object)])
        for place in np.ndindex(struct.shape):
            struct[place] = (self.grid[place],)
        return self.mat(FaceData=struct)

    def with_a_loner(self):
        Path(self.pictures("s{p}/{s}.pgm"), "s0").mkdir()
        Image.fromarray(self.x[0, ::-1]).save("faces/s0/0.pgm")
        return "faces"

    def index_files(self):
        Path("splits").mkdir()
        savemat("splits/1.mat", self.indices)
        return f"{self.flat_mat()} protocol=given protocol.path=splits"

    def two_sheets(self):
        Path("faces").mkdir()
        for name, rows in (("train", self.train), ("test", ~self.train)):
            self.sheet(np.c_[self.y, self.rows][rows], name=f"faces/{name}.csv")
        return f"faces {self.shape}"


def pixel_names(s):
    return [f"pixel{index}" for index in range(s.rows.shape[1])]


READ = {
    "a pair of .npy files": lambda s: s.npy(face_data=s.x, face_target=s.y),
    "a zip of that pair": lambda s: Path(shutil.make_archive("a", "zip", s.npy(data=s.x, target=s.y))).name,
    "CSV with a row of totals": lambda s: "{} {}".format(
        s.sheet([*np.c_[s.y, s.rows], ["Total", *s.rows.sum(axis=0)]], ["label", *pixel_names(s)]), s.shape
    ),
    "HDF5": lambda s: s.h5(x=s.x, y=s.y),
    "tar": lambda s: Path(shutil.make_archive("a", "gztar", ".", s.pictures("s{p}/{s}.pgm"))).name,
    "a list": lambda s: s.listed("photos/{S}{P}.png,p{p}", "file,person"),
    "a list from another machine": lambda s: s.listed(r"D:\work\Photos\{S}{P}.PNG;{p}"),
    "a list of bare names": lambda s: s.listed("{S}{P}.png {p}"),
    "a cell for each person": Saver.cells,
    "copies": lambda s: s.npz(images=np.r_[s.x, s.x[::2]], labels=np.r_[s.y, s.y[::2]]),
    "CSV with headings": lambda s: f"{s.sheet(np.c_[s.y, s.rows], ['label', *pixel_names(s)])} {s.shape}",
    "CSV with labels last": lambda s: f"{s.sheet(np.c_[s.rows / 255, s.y], separator=';')} {s.shape}",
    "CSV of whole numbers, labels last": lambda s: f"{s.sheet(np.c_[s.rows, s.y])} {s.shape}",
    "CSV from pandas": lambda s: (
        f"{s.sheet(np.c_[range(len(s.y)), s.rows, s.y], ['', *range(s.rows.shape[1] + 1)])} {s.shape}"
    ),
    "colour rows": lambda s: f"{s.npz(data=s.rows.repeat(3, axis=1), target=s.y)} {s.shape}",
    "ten bits": lambda s: s.npz(images=4 * s.x.astype("u2"), labels=s.y),
}
CURED = {
    "a person with one image": Saver.with_a_loner,
    "four axes": lambda s: s.mat(pose=s.grid.transpose(2, 3, 1, 0)),
    "a struct of people by shots": Saver.struct,
    "JAFFE's names": lambda s: s.pictures("{P}K.AN{s}.{p}{s}.tiff"),
    "MUCT's names": lambda s: s.pictures("i{p:03}{S}a-fn.png"),
    "FERET's names": lambda s: s.pictures("{p:05}f{S}010_940128.tif"),
    "names in groups": lambda s: s.pictures("group_{group}/s{p:02}_{s:02}.pgm"),
    "folders in groups": lambda s: s.pictures("group_{group}/s{p:02}/{s:02}.pgm"),
    "a row-major .mat": lambda s: f"{s.mat(fea=s.rows, gnd=s.y)} {s.shape}",
    "a swapped shape": lambda s: s.mat(fea=s.columns, gnd=s.y) + " dataset.shape={2}x{1}".format(*s.x.shape),
    "no shape": lambda s: s.npz(x=s.columns, y=s.y),
}
GIVEN = {
    "gallery and probe": lambda s: s.pictures("{side}/{p:03}_{s:02}.png", ("gallery", "probe")),
    "Train and Test": lambda s: s.pictures("{side}/s{p:02}/{s:02}.png", ("Train", "Test")),
    "sides inside people": lambda s: s.pictures("s{p}/{side}_set/{s}.png", ("training", "testing")),
    "sides in names": lambda s: s.pictures("{side}_s{p}_{s}.png"),
    "trainX": lambda s: s.npz(**s.sides("trainX", "trainY", "testX", "testY")),
    "X_train.npy": lambda s: s.npy(**s.sides("X_train", "y_train", "X_test", "y_test")),
    "tr_dat": lambda s: s.mat(**s.sides("tr_dat", "trls", "tt_dat", "ttls")),
    "NewTrain_DAT": lambda s: s.mat(**s.sides("NewTrain_DAT", "trainlabels", "NewTest_DAT", "testlabels")),
    "HDF5 groups": lambda s: s.h5(**s.sides("train/images", "train/labels", "val/images", "val/labels")),
    "two sheets": Saver.two_sheets,
    "a split column": lambda s: s.listed("photos/{S}{P}.png,{p},{side}", "Path,Subject,Split"),
    "trainIdx": lambda s: s.flat_mat(**s.indices),
    "indices from 0": lambda s: s.npz(x=s.x, y=s.y, test_idx=np.flatnonzero(~s.train)),
    "isTest": lambda s: s.flat_mat(isTest=1.0 - s.train),
    "is_train": lambda s: s.npz(x=s.x, who=s.y, is_train=s.train),
    "index files": Saver.index_files,
    "a training image among the tests": lambda s: s.npz(
        x=np.r_[s.x[:1], s.x], y=np.r_[1, s.y], is_train=np.r_[False, s.train]
    ),
}
REFUSED = {
    "only a flag": (lambda s: s.npz(images=s.x, is_train=s.train), "is_train can only say which images train"),
    "only a trait": (lambda s: s.npz(images=s.x, gender=s.y % 2), "no images with one label"),
    "strangers": (lambda s: s.flat_mat(isTest=s.y > 4), "such as 5, are not in the gallery"),
    "numbered sides": (lambda s: s.flat_mat(split=1 + s.train), "which of 1, 2 trains"),
    "overlap": (lambda s: s.flat_mat(trainIdx=[1, 2, 3], testIdx=[3, 4]), "image 3 is on both sides"),
    "indices past the end": (lambda s: s.flat_mat(trainIdx=[1, 999]), "run from 1 to 999"),
    "a missing file": (lambda s: s.listed("photos/{S}{P}{s}.png,{p}"), "line 1 names photos/aA0.png"),
    "a missing person": (lambda s: s.listed("photos/{S}{P}.png,#N/A", "file,person"), "label 1 of person is NaN"),
    "an empty column of people": (
        lambda s: s.listed("photos/{S}{P}.png,,{group}", "file,person,room"),
        "label 1 of person is NaN",
    ),
}


@pytest.fixture(params=["generated", "real"])
def saver(request):
    if request.param == "generated":
        return Saver(np.rint(255 * load_dataset("synthetic", count=6, lights=6, shape="21x17").images).astype("u1"), 6)
    request.getfixturevalue("real_data")
    return Saver(np.rint(255 * load_dataset("orl", resize="28x23").images[-70:]).astype("u1"), 7)


def run(cli, words, status=0):
    return cli(f"dataset=files cache=false dataset.path={words}", status=status)


def assert_clean_scores(result, saver):
    clean = run_experiment((saver.x, saver.y), protocol=RandomSplits(2))
    assert_array_equal(result.read("scores")["accuracy"], clean["accuracy"])


@pytest.mark.parametrize("form", READ)
def test_forms_that_are_read_as_they_are(cli, saver, form):
    assert_clean_scores(run(cli, READ[form](saver)), saver)


@pytest.mark.parametrize("form", CURED)
def test_forms_whose_message_has_an_option_that_works(cli, saver, form):
    words = CURED[form](saver)
    cure = re.search(r"( ?dataset\.\w+=('[^']+'|\w+))+", run(cli, words, status=2).err)[0].strip()
    path, *options = words.split()
    options = [*(option for option in options if option.partition("=")[0] not in cure), *cure.split(" dataset.order")]
    options = [f"dataset.order{option}" if option.startswith("=") else option for option in options]
    assert_clean_scores(cli("dataset=files", f"dataset.path={path}", *options), saver)


@pytest.mark.parametrize("form", GIVEN)
def test_a_ready_split_is_the_default(cli, saver, form):
    model = make_pipeline(TWR(), WhitenedPCA(), NearestCentroid()).fit(saver.x[saver.train], saver.y[saver.train])
    scores = run(cli, GIVEN[form](saver)).read("scores")
    assert (list(scores["column"]), list(scores["n_test"])) == (["given"], [len(saver.x) // 2])
    assert_allclose(scores["accuracy"], 100 * model.score(saver.x[~saver.train], saver.y[~saver.train]))


@pytest.mark.parametrize("form", REFUSED)
def test_forms_that_are_refused_with_the_cause(cli, saver, form):
    write, cause = REFUSED[form]
    assert cause in run(cli, write(saver), status=2).err


def test_index_files_count_the_images_that_were_left_out(cli, pixels, faces):
    np.savez("faces.npz", x=np.r_[pixels[:1], pixels], y=np.r_[1, faces.labels])
    Path("splits").mkdir()
    for repeat in (1, 2):
        savemat(f"splits/{repeat}.mat", {"trainIdx": np.arange(1 + repeat, 62, 10), "testIdx": np.arange(11, 62, 10)})
    scores = run(cli, "faces.npz protocol.path=splits").read("scores")
    model = make_pipeline(TWR(), WhitenedPCA(), NearestCentroid())
    expected = [model.fit(pixels[n::10], range(6)).score(pixels[9::10], range(6)) for n in (0, 1)]
    assert_allclose(scores["accuracy"], 100 * np.array(expected))


def test_asking_for_q_sets_a_ready_split_aside(cli, pixels):
    words = Saver(pixels, 6).flat_mat(isTest=np.arange(60) % 2)
    result = run(cli, f"{words} protocol.q=3")
    assert set(result.read("scores")["column"]) == {"q=3"}
    assert "read by column" in result.out


@pytest.mark.parametrize("missing", [np.nan, None, ""])
def test_python_refuses_missing_labels_and_drops_copies(pixels, faces, missing):
    with pytest.raises(ValueError, match="label 60 of the labels is NaN or missing"):
        run_experiment((pixels, [*faces.labels[:59].tolist(), missing]))
    doubled = np.r_[pixels, pixels], np.r_[faces.labels, faces.labels]
    assert_array_equal(run_experiment(doubled)["accuracy"], run_experiment((pixels, faces.labels))["accuracy"])


SAVINGS = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace("0.", "0,").encode(),
    "Excel's Unicode text": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "Windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "a mark and a title": lambda text: f"Faces of 3/4/2024,,\n,,\n{text}".encode("utf-8-sig"),
    "a line for the separator": lambda text: f"sep=;\n{text.replace(',', ';')}".encode(),
    "empty rows and columns": lambda text: text.replace("\n", ",,\n\n,,\n").encode(),
    "capitals here and there": lambda text: "".join(
        line.upper() if number % 2 == 0 else line for number, line in enumerate(text.splitlines(True))
    ).encode(),
    "quotes and spaces": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text).replace(",", ", ").encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_sheets_as_spreadsheets_save_them(pixels, faces, saving):
    saver = Saver(pixels, 6)
    listed = Path(saver.listed("photos/{S}{P}.png,Zo@ {P},{side}", "file,name,split"))
    rows = [[f"Zo@ {person}", *row] for person, row in zip(saver.y, saver.rows / 255, strict=True)]
    wide = Path(saver.sheet(rows, ["name", *pixel_names(saver)]))
    for file in (listed, wide):
        file.write_bytes(SAVINGS[saving](file.read_text("utf-8").replace("@", "ë")))
    assert load_faces(wide, shape="16x12").digest == load_faces(listed).digest == faces.digest
    assert load_faces(listed).labels[0] == "Zoë A"
    assert_array_equal(load_faces(listed).ready_splits[0][0], np.flatnonzero(saver.train))

import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from whitening import dense_whitening, law


def test_an_array_has_the_librarys_values_in_the_listed_order(cli, save_pictures, faces):
    shutil.make_archive("packed", "zip", save_pictures())
    run = cli("whiten=packed.zip prep=law prep.patch=2x4 format=npy")
    assert_allclose(np.load("out/whitened.npy"), law(faces.images, (2, 4)), atol=1e-6)
    assert Path("out/files.txt").read_text("utf-8").split()[8:11] == ["s1/9.png", "s1/10.png", "s2/1.png"]
    assert "60/60" in run.err


def test_pictures_keep_their_names_and_sizes_and_a_bad_one_stops_no_other(cli, save_pictures, faces):
    folder = save_pictures(name="s{person}/{index}.bmp")
    Image.new("RGB", (70, 50)).save(folder / "s1/1.jpg")
    (folder / "s2/broken.png").write_text("?")
    assert "s2/broken.png" in cli("whiten=faces prep=dense", status=1).err
    assert len(list(Path("out").rglob("*.png"))) == 61
    assert Image.open("out/s1/1.jpg.png").size == (70, 50)
    assert np.corrcoef(np.ravel(Image.open("out/s1/2.png")), dense_whitening(faces.images[1]).ravel())[0, 1] > 0.99


def test_an_array_is_whole_or_absent(cli, save_pictures, contents):
    Image.new("L", (20, 20)).save(save_pictures() / "s5/odd.png")
    assert "s5/odd.png has another size" in cli("whiten=faces format=npy", status=2).err
    assert not contents("out")
    cli("whiten=faces format=npy resize=8x10")
    assert np.load("out/whitened.npy").shape == (61, 8, 10)


@pytest.mark.parametrize("out", ["faces", "faces/white", "link", "./faces/../faces"])
def test_the_input_is_never_written_to(cli, save_pictures, contents, link, out):
    before = contents(save_pictures())
    link("link", "faces")
    assert "into the input" in cli("whiten=faces", out=out, status=2).err
    assert contents("faces") == before


def test_only_its_own_pictures_are_replaced(cli, save_pictures, contents):
    save_pictures()
    before = contents(save_pictures("mine"))
    assert "was not written by twr-law" in cli("whiten=faces", out="mine", status=2).err
    assert contents("mine") == before
    cli("whiten=faces")
    first = Path("out/s1/1.png").read_bytes()
    cli("whiten=faces prep=dense")
    assert Path("out/s1/1.png").read_bytes() != first


@pytest.mark.parametrize(
    "name", ["/tmp/a.png", "../a.png", "C:/x.png", "C:x.png", "a/D:/x.png", "\\\\host\\share\\x.png"]
)
def test_a_zip_cannot_write_outside_the_output(cli, save_pictures, name):
    with zipfile.ZipFile("odd.zip", "w") as archive:
        archive.writestr(name, (save_pictures() / "s1/1.png").read_bytes())
    assert "outside" in cli("whiten=odd.zip", status=2).err
    assert not Path("out").exists()


def test_a_prep_that_learns_is_refused(cli, save_pictures):
    save_pictures()
    assert "learns from a training set" in cli("whiten=faces prep=ulr", status=2).err

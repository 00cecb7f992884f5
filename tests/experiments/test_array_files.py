import io
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat
from scipy.sparse import csc_array

from experiments import load_faces
from experiments.data import limits
from whitening import twr

NAMES = np.repeat(["zed", "al", "Bea", "10", "2", "None"], 10)
NUMBERS = np.repeat([7.0, 3, 40, 41, 0, 12], 10)


def cells(items):
    array = np.empty((len(items), 1), object)
    for index, item in enumerate(items):
        array[index, 0] = item
    return array


def by_person(x, axes=(0, 1, 2)):
    return [stack.transpose(axes) for stack in np.split(x, 6)]


def columns(x):
    """As MATLAB's I(:)' gives them."""
    return x.swapaxes(1, 2).reshape(len(x), -1)


def save_v73(path, variables):
    """MATLAB's HDF5 layout: a 512-byte header, reversed axes, UTF-16 text and cells as references."""
    with h5py.File(path, "w", userblock_size=512) as file:

        def write(name, value):
            if isinstance(value, csc_array):
                group = file.create_group(name)
                group.attrs["MATLAB_sparse"] = value.shape[0]
                group["data"], group["ir"], group["jc"] = value.data, value.indices, value.indptr
                return group
            value = np.asarray(value)
            if value.dtype == object:
                items = [write(f"#refs#/{name}{i}", item).ref for i, item in enumerate(value.ravel())]
                return file.create_dataset(name, data=[items], dtype=h5py.ref_dtype)
            if value.dtype.kind != "U":
                return file.create_dataset(name, data=np.atleast_2d(value).T)
            text = np.char.ljust(np.atleast_1d(value), 9)
            item = file.create_dataset(name, data=np.array([list(map(ord, row)) for row in text], np.uint16).T)
            item.attrs["MATLAB_class"] = np.bytes_("char")
            return item

        for name, value in variables.items():
            write(name, value)
    with Path(path).open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def save_h5(path, variables):
    with h5py.File(path, "w") as file:
        file.update(variables)


LAYOUTS = {
    "rows": lambda x: ({"fea": columns(x), "gnd": NUMBERS[:, None]}, "16x12"),
    "columns in 0-1": lambda x: ({"A": columns(x).T / 255, "who": NUMBERS}, "16x12"),
    "single precision": lambda x: ({"A": (x / 255).astype("f"), "who": NAMES}, None),
    "HxWxN doubles": lambda x: ({"faces": x.transpose(1, 2, 0) * 1.0, "id": cells(NAMES), "h": 16}, None),
    "16 bits": lambda x: ({"X": 257 * x.astype("u2"), "y": NUMBERS, "index": np.arange(60)}, None),
    "HxWx3xN": lambda x: ({"X": np.stack([x] * 3).transpose(2, 3, 0, 1), "y": NUMBERS}, None),
    "cells": lambda x: ({"ims": cells(x), "y": cells(NUMBERS)}, None),
    "sparse labels": lambda x: ({"X": x, "Y": csc_array(np.repeat(np.eye(6), 10, axis=0))}, None),
    "a cell for each person": lambda x: ({"who": cells(NAMES[::10]), "F": cells(by_person(x, (1, 2, 0)))}, None),
    "flat cells": lambda x: ({"F": cells([columns(stack).T for stack in by_person(x)])}, "16x12"),
    "cells of cells": lambda x: ({"F": cells([cells(stack) for stack in by_person(x)])}, None),
    "a count for each person": lambda x: ({"F": columns(x).T, "nfaces": np.full(6, 10), "m": 12}, "16x12"),
    "colour planes": lambda x: ({"fea": np.tile(columns(x), 3), "gnd": NUMBERS}, "16x12"),
    "other vectors": lambda x: ({"X": x, "subject": NAMES, "label": np.arange(60) % 7, "pose": NUMBERS}, None),
    "indicators": lambda x: ({"X": x, "Y": np.repeat(np.eye(6), 10, axis=0)}, None),
}


@pytest.mark.parametrize("save", [savemat, lambda *args: savemat(*args, do_compression=True), save_v73])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_same_pixels_in_any_mat_file(save, layout, pixels, faces):
    variables, shape = LAYOUTS[layout](pixels)
    save("faces.mat", variables)
    assert load_faces("faces.mat", shape=shape).digest == faces.digest


def test_structs_and_sparse_matrices(pixels, faces):
    savemat("a.mat", {"data": {"X": csc_array(columns(pixels) * 1.0), "y": NAMES}})
    assert load_faces("a.mat", shape="16x12").digest == faces.digest
    records = np.array(list(zip(pixels, NAMES, strict=True)), [("image", object), ("name", object)])
    savemat("b.mat", {"people": records})
    assert load_faces("b.mat").digest == faces.digest


@pytest.mark.parametrize(
    "arrange, options",
    [
        (lambda x: x, {}),
        (lambda x: x.transpose(1, 2, 0) / 255, {}),
        (lambda x: x[..., None], {}),
        (lambda x: np.stack([x] * 3, axis=1), {}),
        (lambda x: x.reshape(60, -1), {"shape": (16, 12)}),
        (columns, {"shape": (16, 12), "order": "column"}),
    ],
)
@pytest.mark.parametrize("labels", [NUMBERS, NAMES, NAMES.astype("S")])
def test_the_same_pixels_in_any_npz_file(arrange, options, labels, pixels, faces):
    np.savez_compressed("faces.npz", arrange(pixels), labels)
    assert load_faces("faces.npz", **options).digest == faces.digest


def test_hdf5_text_labels_and_an_array_for_each_person_or_picture(pixels, faces):
    save_h5("a.h5", {"data/images": pixels, "data/names": NAMES.astype(object)})
    save_h5("b.h5", {f"s{person}": stack for person, stack in enumerate(by_person(pixels), 8)})
    for index, image in enumerate(pixels):
        Path(f"each/s{index // 10}").mkdir(parents=True, exist_ok=True)
        np.save(f"each/s{index // 10}/{index}.npy", image)
    assert {load_faces(name).digest for name in ("a.h5", "b.h5", "each")} == {faces.digest}


@pytest.mark.parametrize(
    "arrange, axis, shape",
    [
        (lambda x: x.reshape(6, 10, 16, 12), 0, None),
        (lambda x: x.reshape(6, 10, 16, 12).swapaxes(0, 1), 1, None),
        (lambda x: x.reshape(6, 10, 16, 12).transpose(2, 3, 0, 1), 2, None),
        (lambda x: columns(x).reshape(6, 10, -1).T, 2, "16x12"),
        (lambda x: columns(x).reshape(6, 10, -1).transpose(2, 0, 1), 1, "16x12"),
    ],
)
def test_the_person_as_a_position(arrange, axis, shape, pixels, faces):
    savemat("a.mat", {"faces": arrange(pixels)})
    with pytest.raises(ValueError, match=f"dataset.person_axis={axis} for 6 people"):
        load_faces("a.mat", shape=shape)
    assert load_faces("a.mat", shape=shape, person_axis=axis).digest == faces.digest


def test_a_lone_stack_is_not_offered_a_person_axis_or_measurements_as_labels(pixels):
    np.savez("a.npz", faces=np.r_[pixels, pixels], weights=np.linspace(0, 1, 120))
    with pytest.raises(ValueError, match="no images with one label") as refusal:
        load_faces("a.npz")
    assert "person_axis" not in str(refusal.value)


def test_colour_pictures_in_cells_are_not_three_shots_of_a_person(pixels):
    savemat("a.mat", {"faces": cells(np.stack([pixels] * 3, axis=3))})
    with pytest.raises(ValueError, match="no images with one label"):
        load_faces("a.mat")


def test_rows_with_no_smoothness_to_judge_by_are_read_as_told(pixels):
    for rows in (np.random.default_rng(0).random((60, 192)), twr(pixels).reshape(60, -1)):
        np.savez("a.npz", x=rows, y=NUMBERS)
        assert load_faces("a.npz", shape="16x12").images.shape == (60, 16, 12)


def test_every_container_gives_the_same_scores(cli, save_pictures, pixels):
    save_pictures()
    np.savez("a.npz", x=pixels / 255, y=NAMES)
    savemat("b.mat", {"x": pixels.transpose(1, 2, 0), "y": NUMBERS})
    line = "-m dataset=files dataset.path=faces,a.npz,b.mat dataset.resize=12x10 prep=none,twr classifier=centroid,nmr"
    scores = cli(f"{line} protocol.repeats=3").read("scores")
    first, *others = (part["accuracy"].to_numpy() for _, part in scores.groupby("dataset"))
    assert_array_equal(others, [first, first])


@pytest.mark.parametrize(
    "variables, message, cure",
    [
        (
            lambda x: {"a": x, "b": x, "y": NUMBERS},
            "a and b could each be the images.*dataset.images=",
            {"images": "a"},
        ),
        (
            lambda x: {"a": x, "w": NUMBERS % 2, "z": NAMES},
            "w and z could each be the labels.*dataset.labels=",
            {"labels": "z"},
        ),
        (
            lambda x: {"a": columns(x), "y": NUMBERS},
            "192 values, which is not a square.*dataset.shape=",
            {"shape": "16x12"},
        ),
        (lambda x: {"a": x[:12], "y": NUMBERS[:12]}, "either end.*dataset.axis=0 or dataset.axis=2", {"axis": 0}),
        (
            lambda x: {"a": cells([*x[:59], x[0, :8]]), "y": NUMBERS},
            "image 60 of a is 8x12.*dataset.resize=",
            {"resize": "16x12"},
        ),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(variables, message, cure, pixels, faces):
    savemat("faces.mat", variables(pixels))
    with pytest.raises(ValueError, match=message):
        load_faces("faces.mat")
    assert_array_equal(load_faces("faces.mat", **cure).images[:12], faces.images[:12])


@pytest.mark.parametrize(
    "variables, message",
    [
        (
            lambda x: {"a": x, "y": NUMBERS[:59]},
            r"no images with one label for each; the file has a \(60x16x12\), y \(59\)",
        ),
        (lambda x: {"a": np.where(np.arange(60)[:, None, None] == 4, np.nan, x), "y": NAMES}, "image 5 of a has NaN"),
        (lambda x: {"a": x, "y": np.r_[NUMBERS[:59], np.nan]}, "label 60 of y is NaN"),
    ],
)
def test_bad_contents_are_named(variables, message, pixels):
    np.savez("faces.npz", **variables(pixels))
    with pytest.raises(ValueError, match=f"faces.npz.*{message}"):
        load_faces("faces.npz")


@pytest.mark.parametrize(
    "name, save", [("a.mat", savemat), ("b.mat", save_v73), ("c.npz", lambda f, v: np.savez(f, **v)), ("d.h5", save_h5)]
)
def test_truncated_and_oversized_files(name, save, pixels, monkeypatch):
    save(name, {"x": pixels, "y": NUMBERS})
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MOST_UNPACKED_BYTES", 1000)
        with pytest.raises(ValueError, match=f"{name} unpacks to"):
            load_faces(name)
    Path(name).write_bytes(Path(name).read_bytes()[:5000])
    with pytest.raises(ValueError, match=f"{name} is truncated"):
        load_faces(name)


def test_a_header_that_claims_a_huge_array_is_refused():
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)})
    with zipfile.ZipFile("huge.npz", "w") as archive:
        archive.writestr("x.npy", header.getvalue())
    with pytest.raises(ValueError, match="huge.npz unpacks to"):
        load_faces("huge.npz")


class Trap:
    def __reduce__(self):
        return Path("sprung").touch, ()


def test_nothing_is_unpickled(pixels):
    np.savez("faces.npz", x=pixels, y=np.array([Trap()] * 60))
    with pytest.raises(ValueError, match="pickled objects, which are never loaded"):
        load_faces("faces.npz")
    assert not Path("sprung").exists()

import io
import re
import shutil
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from experiments import load_faces
from experiments.data import limits


def turned_exif():
    exif = Image.Exif()
    exif[0x0112] = 6
    return exif


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"name": "s{person}/{index}.PGM"},
        {"name": "Zoë O'Neil {person}/{index}", "format": "TIFF"},
        {"name": "s{person}/{index}.txt", "format": "PNG"},
        {"name": "set/all/s{person}/{index}.gif"},
        {"name": "subject0{person}.mood{index}", "format": "GIF"},
        {"name": "M-00{person}-{index:02}.bmp", "convert": lambda x: Image.fromarray(x).convert("RGB")},
        {"name": "Ann_Lee{person}_{index:04}.png", "convert": lambda x: Image.fromarray(x).convert("RGBA")},
        {"name": "p{person} ({index}).png", "convert": lambda x: Image.fromarray(257 * x.astype(np.uint16))},
        {"name": "{person}/{index}.pgm", "convert": lambda x: Image.fromarray(257 * x.astype(np.uint16))},
        {"name": "{person}/{index}.tif", "convert": lambda x: Image.fromarray(x.astype(np.float32))},
        {"name": "{person}/{index}.tif", "convert": lambda x: Image.fromarray((x / 255).astype(np.float32))},
        {"convert": lambda x: Image.fromarray(257 * x.astype(np.uint16) if x.sum() % 2 else x)},
        {"convert": lambda x: Image.fromarray(np.rot90(x)), "exif": turned_exif()},
    ],
)
def test_the_same_pixels_in_any_folder_or_archive(save_pictures, faces, options):
    folder = save_pictures(**options)
    assert load_faces(folder).digest == faces.digest
    assert load_faces(shutil.make_archive("packed", "zip", ".", folder)).digest == faces.digest
    assert load_faces(shutil.make_archive("packed", "xztar", ".", folder)).digest == faces.digest


def test_colour_becomes_pillows_grey(save_pictures):
    folder = save_pictures(convert=lambda x: Image.fromarray(np.stack([x, x // 2, 255 - x], axis=2)))
    assert_allclose(255 * load_faces(folder).images[0], Image.open(folder / "s1/1.png").convert("F"), atol=1e-4)


def test_clutter_is_skipped_and_counted_and_duplicates_are_reported(save_pictures, cli):
    folder = save_pictures()
    for name in [".DS_Store", "s1/Thumbs.db", "__MACOSX/s1/._1.png", "README", "s2/notes.txt", "s3/desktop.ini"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("clutter")
    shutil.copy(folder / "s1/1.png", folder / "s2/copy.png")
    run = cli("dataset=files dataset.path=faces")
    assert "60 images of 16x12, 6 people with 10 each. Files skipped: 6" in run.out
    assert "s1/1.png = s2/copy.png" in run.out
    assert Image.open("out/contact_sheet.png").height > 6 * 16


def test_patterns_and_exclusions(save_pictures, faces, cli):
    save_pictures("my faces (2), a=b", "take{index}by{person}.png")
    with pytest.raises(ValueError, match="who is in take1by1.png.*?dataset.pattern='[^']+' for 6 people"):
        load_faces("my faces (2), a=b")
    words = ["dataset.path=my faces (2), a=b", r"dataset.pattern=by(\d{1,2})", "dataset.exclude=take1by*|take2*"]
    assert "48 images of 16x12, 6 people" in cli("dataset=files", *words).out


def test_linked_folders_are_followed_but_not_in_circles(save_pictures, faces, link):
    folder = save_pictures()
    (folder / "s3").rename("elsewhere")
    link(folder / "s3", Path("elsewhere").resolve())
    link(folder / "s4" / "loop", folder.resolve())
    assert load_faces(folder).digest == faces.digest


def test_a_broken_link_is_named(save_pictures, link):
    link(save_pictures() / "s2/x.png", "gone")
    with pytest.raises(ValueError, match="s2/x.png cannot be read"):
        load_faces("faces")


def test_resizing_makes_mixed_sizes_one(save_pictures, faces):
    folder = save_pictures()
    Image.new("L", (30, 40), 51).save(folder / "s6/11.png")
    loaded = load_faces(folder, resize="16x12")
    assert_array_equal(loaded.images, [*faces.images, np.full((16, 12), 0.2)])


def truncate(file):
    file.write_bytes(file.read_bytes()[:80])


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda: truncate(Path("faces/s2/3.png")), "s2/3.png cannot be read"),
        (lambda: Path("faces/s2/3.png").write_bytes(b""), "s2/3.png is damaged"),
        (lambda: Path("faces/s2/happy").write_text("?"), "s2/happy is damaged"),
        (
            lambda: Image.new("L", (5, 6)).save("faces/s2/3.png"),
            "s2/3.png is 6x5 but s1/1.png is 16x12; give one size with dataset.resize",
        ),
        (lambda: Image.new("F", (12, 16), np.nan).save("faces/s2/x.tif"), "s2/x.tif has NaN"),
        (lambda: Image.new("L", (12, 16)).save("faces/x.png"), "x.png lies outside the people's folders"),
        (
            lambda: (frame := Image.new("L", (12, 16))).save("faces/s1/x.tif", save_all=True, append_images=[frame]),
            "several frames",
        ),
        (lambda: [file.unlink() for file in list(Path("faces/s4").iterdir())[2:]], "person s4 has 2 image(s), but q=2"),
        (lambda: [shutil.rmtree(f"faces/s{person}") for person in range(1, 7)], "holds no pictures"),
        (lambda: shutil.rmtree("faces"), "faces does not exist"),
    ],
)
def test_bad_files_get_one_line_that_names_them(save_pictures, cli, damage, message):
    save_pictures()
    damage()
    error = cli("dataset=files dataset.path=faces", status=2).err
    assert message in error
    assert error.count("\n") == 1
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "name",
    [
        "session{half}/s{person}/{index}.png",
        "s{person}/visit{half}/{index}.png",
        "east{half}/s{person}_{index}.png",
        "session{index}/s{person}.png",
        "cam{half}_s{person}_{index}.png",
        "0000{person}f{letter}010_94{index:02}.png",
        "{initial}A.{letter}x.{index}.png",
    ],
)
def test_names_that_could_mean_two_things_get_a_pattern_that_works(pixels, faces, name):
    for number, image in enumerate(pixels):
        person, index = divmod(number, 10)
        parts = {"half": index // 5, "letter": "ab"[index // 5], "initial": "KLMNOP"[person]}
        (file := Path("faces", name.format(person=person, index=index, **parts))).parent.mkdir(
            parents=True, exist_ok=True
        )
        Image.fromarray(image).save(file)
    with pytest.raises(ValueError) as refusal:
        load_faces("faces")
    loaded = load_faces("faces", pattern=re.search("dataset.pattern='([^']+)' for 6 people", str(refusal.value))[1])
    rows = [np.flatnonzero((faces.images == image).all(axis=(1, 2)))[0] for image in loaded.images]
    assert len(set(zip(loaded.labels, faces.labels[rows], strict=True))) == 6


def test_the_first_yale_databases_own_folder(save_pictures, faces):
    folder = save_pictures(name="subject0{person}.mood{index}", format="GIF")
    shutil.copy(folder / "subject01.mood1", folder / "subject01.gif")
    (folder / "subject02.mood1").rename(folder / "subject02.glasses.gif")
    (folder / "Readme.txt").write_text("about")
    assert load_faces(folder).digest == faces.digest


def deep_png():
    def chunk(kind, body):
        return len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)

    header = (12).to_bytes(4) + (16).to_bytes(4) + bytes([16, 2, 0, 0, 0])
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(bytes(16 * 73)))
        + chunk(b"IEND", b"")
    )


def deep_tiff():
    Image.new("RGB", (12, 32)).save(buffer := io.BytesIO(), "TIFF")
    return buffer.getvalue().replace(b"\x08\x00" * 3, b"\x10\x00" * 3)


@pytest.mark.parametrize(
    "content", [deep_png(), deep_tiff(), b"P6 12 16 1023 " + bytes(16 * 72)], ids=["png", "tiff", "ppm"]
)
def test_16_bit_colour_is_refused(save_pictures, content):
    (save_pictures() / "s1/1.png").write_bytes(content)
    with pytest.raises(ValueError, match="s1/1.png cannot be read: 16-bit colour"):
        load_faces("faces")


def test_limits_are_checked_before_decoding(save_pictures, monkeypatch):
    Path("huge").mkdir()
    for name in ("a_1", "a_2", "b_1", "b_2"):
        Path(f"huge/{name}.pgm").write_bytes(b"P5 9000 9000 255 ")
    with pytest.raises(ValueError, match=f"9000x9000 is over {limits.MOST_PIXELS_IN_AN_IMAGE:,} pixels"):
        load_faces("huge")
    with pytest.raises(ValueError, match="60 images of 9000x9000 are over the limit"):
        load_faces(save_pictures(), resize=9000)
    with zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/1.png", bytes(2**21))
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", 2**20)
    with pytest.raises(ValueError, match="bomb.zip unpacks to"):
        load_faces("bomb.zip")
    Path("faces/zeros.png").write_bytes(bytes(2**21))
    with pytest.raises(ValueError, match="bomb.tar.gz unpacks to"):
        load_faces(shutil.make_archive("bomb", "gztar", "faces"))
    Path("long.csv").write_text("1,2\n" * 2**19)
    with pytest.raises(ValueError, match="long.csv unpacks to"):
        load_faces("long.csv")

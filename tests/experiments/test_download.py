import hashlib
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.io import savemat

from experiments import load_dataset


@pytest.fixture
def server(monkeypatch):
    """Serves `server.body` at /good, and each way of failing at a path of its own."""

    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.requests.append(self.path)
            busy = self.path == "/busy" and len(httpd.requests) < 3
            body = b"<html>Please sign in</html>" if self.path == "/html" else httpd.body
            self.send_response(404 if self.path == "/404" else 503 if busy else 200)
            if self.path != "/silently-cut":
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if "cut" in self.path else body)

        def log_message(self, *args):
            pass

    httpd = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    httpd.requests = []
    httpd.urls = lambda *paths: [f"http://127.0.0.1:{httpd.server_port}/{path}" for path in paths]
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    yield httpd
    httpd.shutdown()
    httpd.server_close()


@pytest.fixture(params=["yaleb", "yaleb_subsets", "orl"])
def database(request, server, faces, pixels, save_pictures):
    """Generated faces in a database's own form, on the server. Returns a loader and the file's name."""
    if request.param == "yaleb":
        savemat("made.mat", {"fea": pixels, "gnd": faces.labels})
        server.body = Path("made.mat").read_bytes()
        name, checksum = "YaleB_32x32.mat", hashlib.sha256(server.body).hexdigest()
    elif request.param == "orl":
        server.body = Path(shutil.make_archive("made", "zip", save_pictures())).read_bytes()
        name, checksum = "att_faces.zip", faces.digest
    else:
        folder = save_pictures("CroppedYale", "yaleB0{person}/yaleB0{person}_P00A+{index:03}E+00.pgm")
        server.body = Path(shutil.make_archive("made", "zip", ".", folder)).read_bytes()
        names = "\n".join(sorted(file.name for file in folder.rglob("*.pgm")))
        name, checksum = "CroppedYale.zip", hashlib.sha256(names.encode() + pixels.tobytes()).hexdigest()
    return lambda urls, **more: load_dataset(request.param, urls=urls, sha256=checksum, resize=None, **more), name


BAD = ["404", "html", "cut", "silently-cut"]


def test_bad_mirrors_are_passed_over_and_the_file_is_fetched_once(database, server, faces, tmp_path):
    load, name = database
    for _ in range(2):
        assert np.array_equal(load(server.urls(*BAD, "good")).images, faces.images)
    assert server.requests.count("/good") == 1
    assert [file.name for file in (tmp_path / "data").iterdir()] == [name]


def test_a_busy_server_is_tried_again_and_the_file_is_an_ordinary_one(database, server, tmp_path):
    load, name = database
    load(server.urls("busy"))
    Path("ordinary").touch()
    assert (tmp_path / "data" / name).stat().st_mode == Path("ordinary").stat().st_mode


def test_a_download_needs_no_home(database, server, faces, no_home):
    assert np.array_equal(database[0](server.urls("good")).images, faces.images)


@pytest.mark.parametrize("path", BAD)
def test_nothing_bad_is_kept(database, server, path, tmp_path):
    load, name = database
    with pytest.raises(ValueError, match=f"Put {name} in {tmp_path / 'data'}"):
        load(server.urls(path))
    assert not list((tmp_path / "data").iterdir())


def test_with_no_network_the_message_says_what_to_put_where(database, server, tmp_path):
    load, name = database
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ValueError, match=f"Put {name} in {tmp_path / 'data'}.*ConnectionError"):
            load([f"http://127.0.0.1:{closed.getsockname()[1]}/good"])
    with pytest.raises(ValueError, match="download=false"):
        load(server.urls("good"), download=False)
    assert not server.requests


@pytest.mark.parametrize(("name", "file"), [("yaleb", "YaleB_32x32.mat"), ("yalea", "Yale_64x64.mat")])
def test_a_local_file_is_checked_too(tmp_path, pixels, faces, name, file):
    (tmp_path / "data").mkdir()
    savemat(tmp_path / "data" / file, {"fea": pixels, "gnd": faces.labels})
    with pytest.raises(ValueError, match="fails its SHA-256 check"):
        load_dataset(name, download=False)
    assert load_dataset(name, path=str(tmp_path / "data"), download=False).caveat.startswith("Other data")

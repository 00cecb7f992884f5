"""MATLAB, HDF5 and NumPy files as named arrays, with nothing unpickled and sizes checked first."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from math import prod
from pathlib import PurePosixPath
from typing import IO, Any

import numpy as np

from ..errors import InputError, describe
from .archives import Entry
from .limits import check_unpacked_size

#: An array (of arrays, for MATLAB's cells), a column of pictures, or the reason why the variable cannot be used.
Variable = np.ndarray | list[Entry] | str
Named = Iterator[tuple[str, Variable]]

_SIGNATURES = {b"MATLAB": "mat", b"\x89HDF\r\n": "h5", b"\x93NUMPY": "npy"}
_ENDINGS = {".mat": "mat", ".h5": "h5", ".hdf5": "h5", ".npy": "npy", ".npz": "npz"}
_MATLAB_OBJECT = "a MATLAB object, such as a string or categorical array; save it with cellstr or double"
_COMPRESSED = 15  # miCOMPRESSED in MATLAB's format


def array_format(entry: Entry) -> str | None:
    """ "mat", "h5", "npy" or "npz", judged by content and then by ending, or None for anything else."""
    with entry.open() as file:
        return _SIGNATURES.get(file.read(6)) or _ENDINGS.get(PurePosixPath(entry.name).suffix.lower())


class ArrayReader:
    """Reads files into named arrays, and holds all of them together to the limit on size."""

    def __init__(self, origin: object) -> None:
        self._origin, self._size = origin, 0

    def read(self, entry: Entry) -> dict[str, Variable]:
        """Each variable by name, in MATLAB's axis order if it is MATLAB's. A field is named `struct.field`."""
        kind = array_format(entry)
        try:
            with entry.open() as file:
                return dict(getattr(self, f"_{kind}")(file))
        except InputError:
            raise
        except Exception as error:  # the readers raise nearly every type on a damaged file
            raise InputError(f"{entry.name} is truncated or not a .{kind} file: {describe(error)}") from error

    def _allow(self, size: int) -> None:
        self._size += size
        check_unpacked_size(self._size, self._origin)

    def _npy(self, file: IO[bytes], name: str = "") -> Named:
        old = np.lib.format.read_magic(file) == (1, 0)
        shape, _, dtype = (np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0)(file)
        self._allow(prod(shape) * dtype.itemsize)
        file.seek(0)
        if dtype.hasobject:
            yield name, "pickled objects, which are never loaded; save numbers, or labels.astype(str)"
        else:
            yield from _fields(name, np.lib.format.read_array(file))

    def _npz(self, file: IO[bytes]) -> Named:
        with zipfile.ZipFile(file) as archive:
            check_unpacked_size(sum(member.file_size for member in archive.infolist()), self._origin)
            for name in (name for name in archive.namelist() if name.endswith(".npy")):
                with archive.open(name) as member:
                    yield from self._npy(member, name.removesuffix(".npy"))

    def _mat(self, file: IO[bytes]) -> Named:
        from scipy.io.matlab import loadmat, matfile_version

        if matfile_version(file)[0] == 2:
            yield from self._h5(file, matlab=True)
            return
        self._allow(_unpacked_v5_size(file))
        for name, value in loadmat(file, spmatrix=False).items():
            if not name.startswith("__"):
                yield from _fields(name, self._from_v5(value))

    def _from_v5(self, value: Any) -> Any:
        if hasattr(value, "toarray"):
            self._allow(8 * prod(value.shape))
            return value.toarray()
        if type(value).__name__ in ("MatlabOpaque", "MatlabFunction", "MatlabObject"):
            return _MATLAB_OBJECT
        for cells in [value[field] for field in value.dtype.names] if value.dtype.names else [value]:
            for index in np.ndindex(cells.shape) if cells.dtype.hasobject else ():
                cells[index] = self._from_v5(cells[index])
        return np.char.rstrip(value) if value.dtype.kind == "U" else value

    def _h5(self, file: IO[bytes], matlab: bool = False) -> Named:
        import h5py

        def stored(item: Any) -> np.ndarray:
            if item.external or item.is_virtual:
                raise InputError(f"{self._origin} refers to data in other files, which is never read")
            self._allow(item.nbytes)
            return np.array(item.asstr("utf-8")[()], str) if h5py.check_string_dtype(item.dtype) else np.array(item[()])

        def read(item: Any) -> Any:
            if "MATLAB_sparse" in item.attrs:
                return sparse(item)
            if isinstance(item, h5py.Group) or "MATLAB_object_decode" in item.attrs:
                return _MATLAB_OBJECT
            if "MATLAB_empty" in item.attrs:
                return np.empty((0, 0))
            values = stored(item).T if matlab else stored(item)  # HDF5 holds MATLAB's axes in reverse
            for index in np.ndindex(values.shape) if h5py.check_ref_dtype(item.dtype) else ():
                values[index] = read(item.file[values[index]])
            if item.attrs.get("MATLAB_class") in (b"char", "char"):
                return np.array(["".join(map(chr, row)).rstrip() for row in np.atleast_2d(values)])
            return values

        def sparse(group: Any) -> np.ndarray:
            starts = stored(group["jc"]).astype(int)
            shape = int(group.attrs["MATLAB_sparse"]), len(starts) - 1
            self._allow(8 * prod(shape))
            dense = np.zeros(shape)
            if "data" in group:
                dense[stored(group["ir"]), np.repeat(np.arange(shape[1]), np.diff(starts))] = stored(group["data"])
            return dense

        with h5py.File(file, "r") as root:
            items: dict[str, Any] = {}
            root.visititems(items.__setitem__)
            for name, item in items.items():
                whole = "MATLAB_sparse" in item.attrs or isinstance(item, h5py.Dataset)
                if whole and not name.startswith("#") and "MATLAB_sparse" not in item.parent.attrs:
                    yield from _fields(name.replace("/", "."), read(item))


def _fields(name: str, value: Any) -> Named:
    """A struct as one variable for each field, and a single cell as its content."""
    if isinstance(value, np.ndarray) and value.dtype.names:
        for field in value.dtype.names:
            yield from _fields(f"{name}.{field}".lstrip("."), value[field])
    elif isinstance(value, np.ndarray) and value.dtype.hasobject and value.size == 1:
        yield from _fields(name, value.item())
    else:
        yield name, value


def _unpacked_v5_size(file: IO[bytes]) -> int:
    """The sum of the sizes that the variables' tags declare."""
    total = file.seek(0)
    layout = {b"IM": "<II", b"MI": ">II"}.get(file.read(128)[126:])
    while layout and len(tag := file.read(8)) == 8:
        kind, size = struct.unpack(layout, tag)
        end = file.tell() + size
        if kind == _COMPRESSED:
            size = struct.unpack(layout, zlib.decompressobj().decompress(file.read(4096), 8))[1]
        total += size
        file.seek(end)
    return total

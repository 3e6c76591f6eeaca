"""The kinds of value that a saved file holds. Each says how a value is written as JSON, and how it is read back.

Reading trusts nothing. A name that the format lacks raises `ExportError`, and any other fault raises whatever Python,
NumPy or a constructor raises for it.
"""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from math import isfinite, prod
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.errors import ExportError

_DEEPEST = 100  # the back ends recurse


@dataclass
class Saving:
    """What a file holds beside its sections: objects that several may refer to, and the bytes of the arrays."""

    objects: list[dict[str, Any]] = field(default_factory=list)
    arrays: bytearray = field(default_factory=bytearray)
    places: dict[int, tuple[int, Any]] = field(default_factory=dict)
    """By `id`. Each object is held too, so that its id is not reused."""


class Loading:
    def __init__(self, arrays: bytes | bytearray) -> None:
        self.arrays, self._unread = arrays, len(arrays)
        self._objects: list[tuple[Any, int]] = []
        self._depth = 0

    def add(self, read: Callable[[Any, Loading], Any], entry: Any) -> Any:
        """Build the next shared object, which may refer to the earlier ones."""
        self._depth = 0
        built = read(entry, self)
        if self._depth >= _DEEPEST:
            raise ExportError("it is too large once its references are followed")
        self._objects.append((built, self._depth + 1))
        return built

    def referred_to(self, place: Any) -> Any:
        require(type(place) is int and place >= 0)
        built, depth = self._objects[place]
        self._depth = max(self._depth, depth)
        return built

    def array(self, dtype: Any, shape: list[Any], start: Any) -> Array:
        require(len(shape) <= 2 and all(type(each) is int and each >= 0 for each in (*shape, start)))
        self._unread -= prod(shape) * dtype.itemsize
        require(self._unread >= 0)  # or arrays that overlap could fill the memory
        return np.frombuffer(self.arrays, dtype, prod(shape), start).reshape(shape).astype(dtype.newbyteorder("="))


@dataclass(frozen=True)
class Kind:
    write: Callable[[Any, Saving], Any]
    read: Callable[[Any, Loading], Any]


def require(holds: object) -> None:
    if not holds:
        raise ValueError("a value of the wrong type or size")


def not_data(value: Any) -> ExportError:
    return ExportError(f"a {type(value).__name__} cannot be stored as data")


def unknown(name: Any) -> ExportError:
    return ExportError(f"it uses {name!r:.60}, which this version of encadvisor does not know. Upgrade encadvisor")


def check_known(names: Iterable[Any], known: Any) -> None:
    for name in names:
        if name not in known:
            raise unknown(name)


def check_keys(values: Mapping[str, Any], keys: Set[str]) -> None:
    if values.keys() != keys:
        check_known(values, keys)
        raise ValueError("a key is missing")


def _scalar(plain: type, *alike: type) -> Kind:
    def write(value: Any, _: Saving) -> Any:
        if type(value) is not plain and not isinstance(value, alike):
            raise not_data(value)
        return plain(value)

    def read(value: Any, _: Loading) -> Any:
        if type(value) is not plain:
            raise TypeError(f"not a {plain.__name__}")
        return value

    return Kind(write, read)


def _write_number(value: Any, _: Saving) -> float | str:
    if type(value) is not float and not isinstance(value, Real):
        raise not_data(value)
    return number if isfinite(number := float(value)) else repr(number)  # JSON has no infinity


def _read_number(value: Any, _: Loading) -> float:
    require(type(value) in (float, int) or value in ("inf", "-inf", "nan"))
    return float(value)


TEXT, WHOLE, FLAG = _scalar(str, str), _scalar(int, Integral), _scalar(bool, np.bool_, Integral)
NUMBER = Kind(_write_number, _read_number)


def optional(kind: Kind) -> Kind:
    return Kind(
        lambda value, file: None if value is None else kind.write(value, file),
        lambda value, file: None if value is None else kind.read(value, file),
    )


def many(kind: Kind, container: Callable[[list[Any]], Any] = tuple) -> Kind:
    def read(values: Any, file: Loading) -> Any:
        require(type(values) is list)
        return container([kind.read(each, file) for each in values])

    return Kind(lambda values, file: [kind.write(each, file) for each in values], read)


def row(*kinds: Kind) -> Kind:
    """A tuple of fixed length."""

    def read(values: Any, file: Loading) -> tuple[Any, ...]:
        require(type(values) is list)
        return tuple([kind.read(each, file) for kind, each in zip(kinds, values, strict=True)])

    return Kind(lambda values, file: [kind.write(each, file) for kind, each in zip(kinds, values, strict=True)], read)


def by_name(kind: Kind) -> Kind:
    """A dict whose keys are texts."""
    return Kind(
        lambda values, file: {name: kind.write(each, file) for name, each in values.items()},
        lambda values, file: {name: kind.read(each, file) for name, each in values.items()},
    )


def converted(kind: Kind, to_file: Callable[[Any], Any], from_file: Callable[[Any], Any]) -> Kind:
    return Kind(
        lambda value, file: kind.write(to_file(value), file), lambda value, file: from_file(kind.read(value, file))
    )


def checked(kind: Kind, is_right: Callable[[Any], object]) -> Kind:
    """`is_right` may raise as well as return something false."""

    def check(value: Any) -> Any:
        require(is_right(value))
        return value

    return converted(kind, check, check)


def choice(*names: str) -> Kind:
    def check(name: str) -> str:
        check_known([name], names)
        return name

    return converted(TEXT, check, check)


def _write_texts(texts: Iterable[str], _: Saving) -> list[str]:
    return list(map(str, texts))


def _read_texts(texts: Any, _: Loading) -> tuple[str, ...]:
    require(type(texts) is list and set(map(type, texts)) <= {str})
    return tuple(texts)


TEXTS = Kind(_write_texts, _read_texts)


def array(*dtypes: str) -> Kind:
    """Its dtype, its shape and the start of its bytes. An array of another dtype is written as the first."""

    def write(values: Array, file: Saving) -> list[Any]:
        own, start = values.dtype.newbyteorder("<").str, len(file.arrays)
        dtype = own if own in dtypes else dtypes[0]
        file.arrays += values.astype(dtype, copy=False).tobytes()
        return [dtype, list(values.shape), start]

    def read(value: Any, file: Loading) -> Array:
        dtype, shape, start = value
        require(dtype in dtypes and type(shape) is list)
        return file.array(np.dtype(dtype), shape, start)

    return Kind(write, read)


FLOATS, WHOLES = array("<f8"), array("<i8", "<i4")


def tagged(tags: Mapping[str, tuple[Any, Kind]], *bare: type) -> Kind:
    """A value of any of several types, as an object whose one key is its tag. The `bare` types need no tag."""

    def write(value: Any, file: Saving) -> Any:
        if type(value) in bare:
            return value
        for tag, (types, kind) in tags.items():
            if isinstance(value, types):
                return {tag: kind.write(value, file)}
        raise not_data(value)

    def read(value: Any, file: Loading) -> Any:
        if type(value) in bare:
            return value
        ((tag, content),) = value.items()
        check_known([tag], tags)
        return tags[tag][1].read(content, file)

    return Kind(write, read)


def checked_sparse(shape: tuple[int, int], data: Array, indices: Array, starts: Array) -> Block:
    """SciPy's compiled code trusts the indices, and its own check skips the row starts of an empty matrix."""
    require((np.diff(starts.astype(np.int64)) >= 0).all())
    matrix = sparse.csr_matrix((data, indices, starts), shape=shape)
    matrix.check_format(full_check=True)
    return matrix


_SPARSE = converted(
    row(row(WHOLE, WHOLE), FLOATS, WHOLES, WHOLES),
    lambda matrix: (matrix.shape, matrix.data, matrix.indices, matrix.indptr),
    lambda parts: checked_sparse(*parts),
)
BLOCK = tagged({"dense": (np.ndarray, FLOATS), "sparse": (sparse.csr_matrix, _SPARSE)})


class Record(Kind):
    """An object of one class, as a JSON object with exactly these keys.

    A key is also the name of the attribute and of the constructor's argument. If the code renames those, the key stays,
    and is given as `key=(kind, "new_name")`.
    """

    cls: type
    keys: dict[str, tuple[Kind, str]]

    def __init__(self, cls: type, /, **keys: Kind | tuple[Kind, str]) -> None:
        super().__init__(self._write, self._read)
        self.cls = cls
        self.keys = {key: each if isinstance(each, tuple) else (each, key) for key, each in keys.items()}

    def build(self, values: Mapping[str, Any]) -> Any:
        """From values that are already read, by their keys. Any other gets the constructor's default."""
        return self.cls(**{self.keys[key][1]: value for key, value in values.items()})

    def _write(self, value: Any, file: Saving) -> dict[str, Any]:
        return {key: kind.write(getattr(value, name), file) for key, (kind, name) in self.keys.items()}

    def _read(self, values: Any, file: Loading) -> Any:
        check_keys(values, self.keys.keys())
        return self.cls(**{name: kind.read(values[key], file) for key, (kind, name) in self.keys.items()})


def shared(cls: Any, tags: Mapping[type, tuple[str, Kind]]) -> Kind:
    """An instance of `cls`, as its place among the file's objects. Each is listed once, after those that it holds."""

    def write(value: Any, file: Saving) -> int:
        if (known := file.places.get(id(value))) is None:
            if type(value) not in tags or not isinstance(value, cls):
                raise not_data(value)
            tag, kind = tags[type(value)]
            file.objects.append({tag: kind.write(value, file)})
            known = file.places[id(value)] = len(file.objects) - 1, value
        return known[0]

    def read(place: Any, file: Loading) -> Any:
        require(isinstance(value := file.referred_to(place), cls))
        return value

    return Kind(write, read)

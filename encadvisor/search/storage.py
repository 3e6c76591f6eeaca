"""Opens the Optuna study that `storage=` names, in whatever state a killed search left it."""

import json
from collections.abc import Iterable
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import optuna
from filelock import FileLock
from optuna.storages import BaseStorage, JournalStorage
from optuna.storages.journal import JournalFileBackend
from optuna.trial import FrozenTrial
from sqlalchemy.exc import SQLAlchemyError

from encadvisor.errors import InputError

_FIRST_BYTES = b'{"op_code"'


def open_study(storage: Any, name: str, fingerprint: str) -> optuna.Study:
    """A new study, or the stored one of this name if it has the same `fingerprint`."""
    try:
        study = optuna.create_study(
            storage=_opened(storage), study_name=name, direction="maximize", load_if_exists=True
        )
    except (ValueError, KeyError, TypeError, OSError, SQLAlchemyError) as error:
        raise InputError(f"storage cannot hold an Optuna study: {error}") from error
    if study.user_attrs.get("fingerprint", fingerprint) != fingerprint:
        raise InputError(
            "storage holds a study made from other data, another model, other options or another version. "
            "Give a new path."
        )
    study.set_user_attr("fingerprint", fingerprint)
    return study


def detached(study: optuna.Study, trials: Iterable[FrozenTrial]) -> optuna.Study:
    """A copy in memory. A pickle of the study itself would hold the storage's URL, and connect to it when loaded."""
    copy = optuna.create_study(study_name=study.study_name, directions=study.directions)
    for key, value in study.user_attrs.items():
        copy.set_user_attr(key, value)
    copy.add_trials(trials)
    return copy


def _opened(storage: Any) -> Any:
    if not isinstance(storage, str | PathLike | BaseStorage | None):
        raise TypeError(f"it must be a path, a URL or an Optuna storage, got {storage!r}.")
    if not isinstance(storage, str | PathLike) or "://" in fspath(storage):
        return storage
    with open(storage, "a+b") as file:
        file.seek(0)
        if not _FIRST_BYTES.startswith(file.read(len(_FIRST_BYTES))):
            raise ValueError(f"{storage} is another kind of file. Give a new path.")
    return JournalStorage(_JournalFile(Path(storage).resolve()))


class _JournalFile(JournalFileBackend):
    """Optuna's file of one record a line. Optuna's own locks outlive a killed process; the system's lock does not."""

    def __init__(self, path: Path) -> None:
        self._path, self._n_whole_bytes = path, 0
        self._turn = FileLock(f"{path}.writing")
        super().__init__(str(path), _AlreadyLocked())  # type: ignore[arg-type]
        with self._turn:
            self._cut_damage()

    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        with self._turn:
            self._cut_damage()  # another process may have been killed since
            super().append_logs(logs)

    def _cut_damage(self) -> None:
        """Records refer to each other by their order, so none after a torn one can be trusted."""
        with self._path.open("r+b") as file:
            file.seek(self._n_whole_bytes)
            while _is_record(line := file.readline()):
                self._n_whole_bytes += len(line)
            if later := file.read():
                with open(f"{self._path}.damaged", "ab") as kept:
                    kept.write(line + later)
            if line:
                file.truncate(self._n_whole_bytes)


class _AlreadyLocked:
    def acquire(self) -> bool:
        return True

    def release(self) -> None:
        pass


def _is_record(line: bytes) -> bool:
    try:
        return line.startswith(_FIRST_BYTES) and line.endswith(b"\n") and bool(json.loads(line))
    except ValueError:
        return False

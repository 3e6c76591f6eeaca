"""A stored search survives a kill at any point, and the advice keeps no tie to its storage."""

import os
import pickle
import subprocess
import sys

import optuna
import pytest
from advise.tools import quick, shop
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend

from encadvisor import InputError
from encadvisor.search.storage import open_study

HANGS_WHILE_WRITING = """
import os, time
from encadvisor.search.storage import open_study

study = open_study("runs/a.log", "first", "print")
os.fsync = lambda file: (print("writing", flush=True), time.sleep(600))
study.set_user_attr("last", "words")
"""


def filled(path, name="first", values=(1.0, 2.0, 3.0)):
    """The study, after those of `values` that it lacks are added."""
    study = open_study(path, name, "print")
    study.add_trials(optuna.trial.create_trial(value=value) for value in values[len(study.trials) :])
    return study


def values_in(path, name="first"):
    """As Optuna itself reads the file."""
    study = optuna.load_study(study_name=name, storage=JournalStorage(JournalFileBackend(str(path))))
    return [trial.value for trial in study.trials]


def test_a_file_that_is_cut_anywhere_keeps_its_whole_records(tmp_path):
    filled(path := tmp_path / "a.log")
    whole = path.read_bytes()
    ends = [place + 1 for place, byte in enumerate(whole) if byte == ord("\n")]
    for size in (0, 4, *(end - short for end in ends for short in (40, 1, 0))):
        path.write_bytes(whole[:size])
        assert len(filled(path, values=()).trials) == sum(end <= size for end in ends[2:])
        filled(path)
        assert values_in(path) == [1, 2, 3]
    assert not (tmp_path / "a.log.damaged").exists()


@pytest.mark.parametrize("damage", [lambda line: line[:30], lambda line: b"\0" * 50 + b"\n"], ids=["torn", "zeros"])
def test_records_after_a_damaged_one_are_set_aside_and_never_given_to_another_study(tmp_path, damage):
    path, values = tmp_path / "a.log", {"first": [1], "second": [2], "third": [3]}
    for name in values:
        filled(path, name, values[name])
    lines = path.read_bytes().splitlines(keepends=True)
    assert b'"second"' in lines[3]
    rest = b"".join([damage(lines[3]), *lines[4:]])
    path.write_bytes(b"".join(lines[:3]) + rest)
    for name in values:
        filled(path, name, values[name])
    assert {name: values_in(path, name) for name in values} == values
    assert (tmp_path / "a.log.damaged").read_bytes() == rest


def test_a_line_that_another_process_tears_does_not_spoil_the_next(tmp_path):
    study = filled(path := tmp_path / "a.log", values=[1])
    path.write_bytes(path.read_bytes() + b'{"op_code":4,"wor')
    study.add_trial(optuna.trial.create_trial(value=2))
    assert values_in(path) == [1, 2]


def test_a_process_that_is_killed_while_it_writes_holds_no_one_up(tmp_path):
    (tmp_path / "runs").mkdir()
    with subprocess.Popen([sys.executable, "-c", HANGS_WHILE_WRITING], cwd=tmp_path, stdout=subprocess.PIPE) as child:
        said = child.stdout.readline()
        child.kill()
    assert said.strip() == b"writing"
    assert filled(tmp_path / "runs/a.log").user_attrs["last"] == "words"


def test_it_needs_no_symbolic_link_and_ignores_the_lock_that_optuna_left(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "symlink")  # Windows grants it to few users
    (tmp_path / "a.log.lock").touch()
    filled(tmp_path / "a.log")
    assert values_in(tmp_path / "a.log") == [1, 2, 3]


def test_a_database_that_cannot_be_opened_is_refused(tmp_path):
    with pytest.raises(InputError, match="storage cannot hold"):
        open_study(f"sqlite:///{tmp_path / 'no folder' / 'a.db'}", "first", "print")


@pytest.mark.parametrize(
    "form", [str, "sqlite:///{}".format, lambda path: optuna.storages.RDBStorage(f"sqlite:///{path}")]
)
def test_a_pickled_advice_has_its_trials_and_nothing_of_the_storage(tmp_path, form):
    path = tmp_path / "hunter2"
    advice = quick(shop(2000), n_trials=2, storage=form(path))
    pickled = pickle.dumps(advice)
    assert b"hunter2" not in pickled
    path.write_bytes(b"")
    assert pickle.loads(pickled).study.trials == advice.study.trials != []
    assert path.read_bytes() == b""

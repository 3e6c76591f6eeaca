from types import SimpleNamespace

import numpy as np
import pytest

from encadvisor.cli import main
from encadvisor.demo import demo_table


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder. It must end with `status`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        try:
            ended = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            ended = stop.code
        out, err = capsys.readouterr()
        assert ended == status, err
        if status:
            assert err.splitlines()[-1].startswith("encadvisor: ")
            assert "Traceback" not in err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture(scope="session")
def customers():
    table = demo_table(120).drop(columns="currency")
    return table.assign(
        town=["Zürich", "Málaga", "Besançon", "São Paulo", "NA", "Köln"] * 20,
        zip=["00731", "0731", "731", "90210", "10115"] * 24,
        income=(table["monthly_spend"] * 317.3).round(2).mask(np.arange(120) % 17 == 0),
        member=table["monthly_spend"] > 40,
    )


@pytest.fixture(scope="session")
def plan(customers, tmp_path_factory):
    """Fitted on the plain CSV form of `customers`."""
    folder = tmp_path_factory.mktemp("plan")
    customers.to_csv(folder / "clean.csv", index=False)
    question = ["--target", "churned", "--model", "linear", "--trials", "0"]
    assert main(["advise", str(folder / "clean.csv"), *question, "--save", str(folder / "plan.encadvisor")]) == 0
    return folder / "plan.encadvisor"

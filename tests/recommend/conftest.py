import pytest

from encadvisor.profiling import profile_table
from encadvisor.recommend import Options, Rulebook, recommend
from encadvisor.request import Request


@pytest.fixture(scope="session")
def space_of():
    """The rules' verdict on a table, with no model fitted."""

    def space(df, model, rules=None, construct=True):
        request = Request.of(df, model, None, 0, y="y")
        options = Options(Rulebook.load(rules), request.overrides, construct)
        return recommend(request.table, profile_table(request.table, {}), request.training, request.model, options)

    return space

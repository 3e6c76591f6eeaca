import os
from collections.abc import Iterator

import psycopg
import pytest
from export.engines import DuckDB, Postgres


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    if not (dsn := os.environ.get("ENCADVISOR_POSTGRES")):
        give_up = pytest.fail if os.environ.get("ENCADVISOR_REQUIRE_SERVICES") else pytest.skip
        give_up("ENCADVISOR_POSTGRES holds no DSN. `source .ci/postgres` starts a server and sets it.")
    with psycopg.connect(dsn, autocommit=True, prepare_threshold=None) as connection:
        yield Postgres(connection)


@pytest.fixture(scope="session")
def duck() -> DuckDB:
    return DuckDB()


@pytest.fixture(scope="session", params=["duck", "postgres"])
def engine(request: pytest.FixtureRequest) -> DuckDB:
    return request.getfixturevalue(request.param)

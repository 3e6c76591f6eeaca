from collections.abc import Iterator

import pytest
from distributed import Client, LocalCluster


@pytest.fixture(scope="module")
def client() -> Iterator[Client]:
    """Two worker processes on loopback."""
    options = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": "700MiB"}
    with (
        LocalCluster(host="127.0.0.1", dashboard_address=None, scheduler_kwargs=_NO_PAGES, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


# Without an address of its own, the scheduler would answer health checks on every interface.
_NO_PAGES = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}

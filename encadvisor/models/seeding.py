"""Seeds what the user left unseeded, on our own copies, so that the same input gives the same advice."""

from typing import Any


def seed_estimator(estimator: Any, seed: int) -> None:
    params = estimator.get_params()
    unset = [name for name, value in params.items() if name.split("__")[-1] == "random_state" and value is None]
    estimator.set_params(**dict.fromkeys(unset, seed))
    for value in params.values():
        if hasattr(value, "split"):
            seed_splitter(value, seed)


def seed_splitter(splitter: Any, seed: int) -> None:
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter.random_state = seed

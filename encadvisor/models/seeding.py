"""Seeds what the user left unseeded, on our own copies, so that the same input gives the same advice."""

from typing import Any

from encadvisor.models.parts import Part


def seed_estimator(estimator: Any, seed: int) -> None:
    for part in Part(estimator).everything:
        is_seeded = part.params.keys() & {"random_state", "seed", "random_seed"}
        if not is_seeded and "random_state" in part.estimator.get_params(deep=False):
            part.estimator.set_params(random_state=seed)
        for value in part.params.values():
            if hasattr(value, "split"):
                seed_splitter(value, seed)


def seed_splitter(splitter: Any, seed: int) -> None:
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter.random_state = seed

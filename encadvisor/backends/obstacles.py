"""Names the steps of a program that a back end cannot express."""

from collections.abc import Callable, Mapping

from encadvisor.errors import ExportError, Inexpressible
from encadvisor.program import Program
from encadvisor.program.operations import Values

_MOST_NAMED = 5


def each_step[T](
    language: str, program: Program, step_names: Mapping[int, str] | None, write: Callable[[Values], T]
) -> list[T]:
    """What `write` gives for each step, or one error for all that it refuses. `step_names` goes by position."""
    written, obstacles = [], []
    for position, step in enumerate(program.steps):
        try:
            written.append(write(step))
        except Inexpressible as error:
            obstacles.append(f"{(step_names or {}).get(position, f'step {position + 1}')}: {error}")
    if obstacles:
        more = len(obstacles) - _MOST_NAMED
        raise ExportError(
            f"{language} cannot express {'; nor '.join(obstacles[:_MOST_NAMED])}"
            f"{f'; nor {more} more' if more > 0 else ''}. "
            f"Call advise with portable=True, which uses only what {language} can express."
        )
    return written

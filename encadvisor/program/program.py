"""What fitting produces."""

from dataclasses import dataclass

from encadvisor.program.operations import Operation, Values, fields_of, in_order
from encadvisor.program.outputs import Output
from encadvisor.program.schema import Schema


@dataclass(frozen=True, eq=False, repr=False)
class Program:
    """One function from a row's values to its outputs. It knows nothing of the training rows or of any encoder.

    Attributes:
        schema: What the inputs were like at fit. `conform` reads later input against it.
        steps: The last operation of each step. Side by side, their values are the outputs.
    """

    schema: Schema
    steps: tuple[Values, ...]
    outputs: tuple[Output, ...]

    def __post_init__(self) -> None:
        if sum(step.width for step in self.steps) != len(self.outputs):
            raise ValueError("each number needs one output")
        if any(field.column not in self.schema.inputs for field in fields_of(self.steps)):
            raise ValueError("an operation reads a column that is no input")

    @property
    def operations(self) -> list[Operation]:
        """Every operation, after those that feed it."""
        return in_order(self.steps)

    def __repr__(self) -> str:
        return (
            f"Program({len(self.schema.inputs)} inputs, {len(self.operations)} operations, {len(self.outputs)} outputs)"
        )

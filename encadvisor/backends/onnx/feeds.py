"""What the caller supplies for each column."""

from collections.abc import Hashable
from dataclasses import dataclass

from encadvisor.backends.onnx.graph import can_hold
from encadvisor.errors import ExportError
from encadvisor.program import Input, Program
from encadvisor.reading import CompoundReader, DateReader


@dataclass(frozen=True)
class Feed:
    """One input of the graph. It is `parsed` if the caller must first turn the column's values into something else."""

    name: str
    is_text: bool
    parsed: bool
    description: str

    @property
    def declared(self) -> tuple[type, str]:
        return object if self.is_text else float, self.description


def feeds_of(program: Program) -> dict[Hashable, Feed]:
    inputs, taken = program.schema.inputs, set[str]()
    feeds = {name: _feed(inputs[name]) for name in program.schema.columns if name in inputs}
    for column, feed in feeds.items():
        if not feed.name or feed.name in taken or not can_hold(feed.name):
            raise ExportError(f"ONNX cannot have an input named after column {column!r}. Rename it, and fit again.")
        taken.add(feed.name)
    return feeds


def _feed(fitted: Input) -> Feed:
    name, reader, origin = str(fitted.name), fitted.reader, fitted.origin
    if fitted.form == "dates" or fitted.storage == "moment":
        zone = "UTC" if origin.timezone else reader.zone if isinstance(reader, DateReader) else None
        clock = "in UTC" if zone == "UTC" else f"on the clock of {zone}" if zone else "as if in UTC"
        return Feed(name, False, True, f"Seconds since 1970, {clock}. NaN is missing.")
    if origin.duration:
        return Feed(name, False, True, "The duration in seconds. NaN is missing.")
    if isinstance(reader, CompoundReader) and fitted.storage == "text":
        weights = ", ".join(f"{weight:g}" for weight in reader.weights)
        return Feed(name, False, True, f"The sum of its parts, in order, times {weights}. NaN is missing.")
    if fitted.storage == "number":
        return Feed(name, False, False, f"{'1 or 0' if origin.boolean else 'The number'}. NaN is missing.")
    if origin.held == "list":
        return Feed(name, True, True, 'The list as JSON, such as ["a", "b"]. "" is missing.')
    return Feed(name, True, False, 'The text. "" is missing.')

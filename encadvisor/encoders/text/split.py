"""The parts of a compound string, each as its own category."""

from typing import ClassVar

from encadvisor.encoders.base import encoder
from encadvisor.encoders.defaults import Reads
from encadvisor.encoders.levels.onehot import OneHotEncoder
from encadvisor.encoders.parameters import check_separator, check_whole
from encadvisor.program.field import Field
from encadvisor.table import Table


@encoder("split")
class SplitEncoder(OneHotEncoder):
    """One-hot of each part of a compound string, so that an unseen level keeps the parts that are known. Missing and
    unseen parts are treated as by `onehot`. A column with no parts is encoded whole.

    Parameters:
        separator: What divides the parts. By default the parts are those that the profiler finds,
            or else those between a mark that most levels have.
        max_parts: With a separator, the last of this many parts takes the rest of the text.
    """

    separator: str | None = None
    max_parts: int = 4
    max_levels: int | None = 50

    reads: ClassVar[Reads] = "parts"

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return 1  # the column's levels do not tell how many pieces there are

    def _choose_fields(self, table: Table) -> list[Field]:
        check_separator(self.separator)
        check_whole("max_parts", self.max_parts)
        return super()._choose_fields(table)

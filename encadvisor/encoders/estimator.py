"""The scikit-learn contract that the encoders and the transformer share."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.exceptions import NotFittedError

from encadvisor.arrays import Array, Block
from encadvisor.encoders.blocks import Container, Output, assemble, legal_names
from encadvisor.encoders.measures import as_measured, measures_of, open_to_serials
from encadvisor.errors import InputError
from encadvisor.program.field import Field
from encadvisor.table import Reader, Table


class TableContract:
    """Columns are matched by name where both tables have names, and otherwise by position."""

    columns_in_: list[Hashable]
    named_in_: bool
    outputs_: list[Output]

    # For steps, whose transformer reads the columns, and for plans that were saved without them.
    measures_: Mapping[Hashable, Reader | None] = MappingProxyType({})
    serial_dates_: Sequence[Hashable] = ()

    def _remember_columns(self, table: Table) -> None:
        shape = f"(shape=({table.n_rows}, {len(table.names)})) while a minimum of 1 is required."
        if not table.n_rows:
            raise InputError(f"Found a table with 0 sample(s) {shape}")
        if not table.names:
            raise InputError(f"Found a table with 0 feature(s) {shape}")
        self.columns_in_, self.named_in_ = table.names, table.named
        self.n_features_in_ = len(table.names)
        vars(self).pop("feature_names_in_", None)
        if all(isinstance(name, str) for name in table.names):
            self.feature_names_in_ = np.array(table.names, dtype=object)

    def _remember_measures(self, table: Table, fields: Sequence[Field]) -> None:
        self.measures_ = measures_of(table, fields)
        self.serial_dates_ = open_to_serials(table, fields, self.measures_)

    def _name_outputs(self, outputs: Sequence[Output]) -> None:
        names = legal_names(output.name for output in outputs)
        self.outputs_ = [
            each if each.name == name else replace(each, name=name) for each, name in zip(outputs, names, strict=True)
        ]

    def _later_rows(self, X: Any, needed: Sequence[Hashable]) -> Table:
        self._check_fitted()
        table = Table.of(X)
        if not (table.named and self.named_in_):
            if len(table.names) != self.n_features_in_:
                raise InputError(
                    f"X has {len(table.names)} features, but {type(self).__name__} "
                    f"is expecting {self.n_features_in_} features as input."
                )
            table = table.renamed(self.columns_in_)
        elif absent := [name for name in needed if name not in table]:
            raise InputError(f"The table is missing columns that were used at fit: {', '.join(map(repr, absent))}.")
        changed = {
            name: column
            for name, reader in self.measures_.items()
            if (column := as_measured(table[name], reader, name in self.serial_dates_)) is not table[name]
        }
        return table.replaced(changed) if changed else table

    def _contain(self, blocks: Sequence[Block], container: Container, table: Table) -> Any:
        asked = getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        if asked != "default" and not (asked == "pandas" and container == "frame"):
            container = "dense"  # scikit-learn wraps it
        return assemble(blocks, self.outputs_, container, table.n_rows, table.index)

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call 'fit' first.")

    def __sklearn_is_fitted__(self) -> bool:
        return "outputs_" in vars(self)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The outputs' names, in order. `input_features` names the columns of an array that was fitted on."""
        self._check_fitted()
        names = [output.name for output in self.outputs_]
        if input_features is not None:
            if len(input_features) != self.n_features_in_:
                raise InputError(f"input_features should have length equal to {self.n_features_in_}.")
            if hasattr(self, "feature_names_in_") and list(input_features) != self.columns_in_:
                raise InputError("input_features is not equal to feature_names_in_.")
            if not self.named_in_:
                names = legal_names(_with_column_name(output, input_features) for output in self.outputs_)
        return np.array(names, dtype=object)


def _with_column_name(output: Output, names: Any) -> str:
    name = output.name
    for position in output.columns:
        name = name.replace(f"x{position}", str(names[position]), 1)
    return name

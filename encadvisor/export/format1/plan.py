"""The schema, the parameters and the training rows of a format 1 transformer."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from encadvisor.backends.saved.document import as_document, content_of
from encadvisor.backends.saved.kinds import require
from encadvisor.encoders.contract import CONSTANT, as_codes_if_only_looked_up
from encadvisor.export.format1.entries import Entry, last_entry
from encadvisor.export.format1.steps import operation_of
from encadvisor.export.saved_plan import PLAN, SavedPlan, SavedStep, encoder_named
from encadvisor.leakage.row_hashes import shortened
from encadvisor.leakage.rows import TrainingRows
from encadvisor.program import Field, Input, Program, Schema
from encadvisor.program.operations import Constant, Values, in_order
from encadvisor.program.schema import parser_of
from encadvisor.reading import DateReader
from encadvisor.reading.dates.formats import EPOCH


def convert(document: dict[str, Any], arrays: bytes) -> tuple[SavedPlan, TrainingRows | None]:
    """The plan as format 2 holds it, and the training rows, which only format 1 holds."""
    old = last_entry(document, arrays)
    program = _program(old)
    rows = _training_rows(old, program)
    parameters = {name: value for name, value in old.parameters.items() if name not in ("transformers", "output")}
    plan = SavedPlan(
        program=program,
        steps=_steps(old),
        transformers=[(name, _unfitted(step), columns) for name, step, columns in old["transformers"]],
        output=old["output"],
        parameters=parameters,
        is_sparse=old["output"] == "sparse",
        set_output=old.fitted.get("_sklearn_output_config", {}).get("transform"),
        target_name=next((name for name in old["ignore"] if name != old["sample_weight"]), None),
        labelled_by_place=old.fitted.get("labelled_by_place_", False),
        training_table=rows.sketched() if rows else None,
    )
    return content_of(PLAN, *as_document(PLAN, plan)), rows  # through format 2, which checks every type


def _unfitted(step: Entry | str) -> Any:
    return encoder_named(step.name, step.parameters) if isinstance(step, Entry) else step


def _steps(old: Entry) -> tuple[SavedStep, ...]:
    steps = tuple(
        SavedStep(name, _unfitted(step), columns, tuple(output.name for output in step["outputs_"]))
        for name, step, columns in old["transformers_"]
    )
    taken = {*old["ignore"], *(name for step in steps for name in step.columns)}
    rest = [name for name in old["columns_in_"] if name not in taken]
    return (*steps, SavedStep("remainder", "drop", rest, None)) if rest else steps


def _program(old: Entry) -> Program:
    effects: dict[Entry, Values] = {}
    steps = [operation_of(step, effects) for _, step, _ in old["transformers_"]]
    if old["outputs_"] == [CONSTANT]:
        steps.append(Constant(np.ones(1)))
    fields = [field for _, step, _ in old["transformers_"] for field in step["fields_"]]
    by_column: dict[Hashable, list[Field]] = {}
    for field in fields:
        by_column.setdefault(field.column, []).append(field)
    inputs = [_input(old, name, own) for name, own in by_column.items()]
    inputs = as_codes_if_only_looked_up(inputs, in_order(steps), fields, as_spelt=False)
    schema = Schema(tuple(old["columns_in_"]), old["named_in_"], {each.name: each for each in inputs})
    return Program(schema, tuple(steps), tuple(old["outputs_"]))


def _input(old: Entry, name: Hashable, fields: Sequence[Field]) -> Input:
    """Where reading more of a column's text would change what its training rows get, it is taken as it is spelt."""
    storage, origin = old["stored_as_"][name]
    fitted = replace(Input.stored(name, storage, origin, fields), strays_are_unseen=True)
    respeller = old.fitted.get("respellers_", {}).get(name)
    if respeller or _was_empty(old, fitted) or _held_serials(old, fitted, fields):
        return replace(fitted, form="labels", reader=None, labels=respeller and respeller["known"])
    return fitted


def _was_empty(old: Entry, fitted: Input) -> bool:
    is_measure = fitted.reader is not None or fitted.storage == "number"
    return is_measure and "measures_" in old.fitted and fitted.name not in old["measures_"]


def _held_serials(old: Entry, fitted: Input, fields: Sequence[Field]) -> bool:
    """Whether a spreadsheet's serial number was among the dates at fit, where it counted as missing."""
    reader = fitted.reader
    if "serial_dates_" not in old.fitted or not isinstance(reader, DateReader) or reader.format == EPOCH:
        return False
    return fitted.name not in old["serial_dates_"] and all(parser_of(field.reader) == reader for field in fields)


def _training_rows(old: Entry, program: Program) -> TrainingRows | None:
    if (memory := old["memory_"]) is None:
        return None
    used, whole, labels = (memory[key] for key in ("used", "whole", "labels"))
    require(all(each.dtype == np.uint64 and each.shape == (len(used),) for each in (used, whole, labels)))
    out_of_fold = dict(old["out_of_fold_"])
    for position, block in out_of_fold.items():
        require(position >= 0 and block.shape == (len(used), program.steps[position].width))
    require(all(isinstance(field, Field) and isinstance(storage, str) for field, storage in memory["other"]))
    places = None
    if (left_out := memory["left_out"]) is not None and len(left_out):
        places = np.delete(np.arange(len(used) + len(left_out)), left_out)
        require(len(places) == len(used))
    return TrainingRows(memory["fields"], memory["other"], used, whole, shortened(labels), places, out_of_fold)

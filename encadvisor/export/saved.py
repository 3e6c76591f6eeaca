"""`save` and `load`."""

from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from pandas.api.types import is_hashable
from sklearn.utils.validation import check_is_fitted

from encadvisor.backends.saved.archive import DAMAGED, read_archive, write_archive
from encadvisor.backends.saved.document import as_document, check_program, content_of, version_of
from encadvisor.backends.saved.kinds import Saving, not_data, require
from encadvisor.backends.saved.tables import NAME, VALUES
from encadvisor.encoders import Encoder
from encadvisor.errors import ExportError
from encadvisor.estimator import EncodingTransformer
from encadvisor.export.classes import check_names, describe_step
from encadvisor.export.saved_plan import PARAMETER, PLAN, SavedPlan, SavedStep, built, parameters_of
from encadvisor.export.saved_summary import check_summary
from encadvisor.leakage.rows import TrainingRows
from encadvisor.program import Program
from encadvisor.program.operations import Opaque

_OR_PICKLE = "Use encoders of the catalogue and columns by name, or use pickle."


def save(transformer: EncodingTransformer, path: str | PathLike[str]) -> None:
    """Write a fitted transformer as a data file, atomically. The file holds nothing about single training rows."""
    check_is_fitted(transformer)
    try:
        document, arrays = as_document(PLAN, _plan_of(transformer))
    except ValueError as error:
        _blame_a_part(transformer)
        raise ExportError(f"Cannot save the transformer: {error}. {_OR_PICKLE}") from None
    try:
        write_archive(Path(path), document, arrays)
    except ExportError as error:
        raise ExportError(f"Cannot save the plan: {error}.") from None


def load(path: str | PathLike[str], as_new: bool = False) -> EncodingTransformer:
    """The fitted transformer that `Advice.save` wrote. No code from the file is run.

    Args:
        as_new: Treat every row as new. Otherwise `transform` refuses a large part of the training table, since a model
            must not be fitted on values that have seen their own targets.

    Examples:
        >>> from encadvisor import advise
        >>> from encadvisor.demo import demo_table
        >>> advice = advise(demo_table(300), "churned", "linear", n_trials=0, progress=False)
        >>> advice.save("churn.encadvisor")
        >>> new = demo_table(5, seed=1)
        >>> bool((load("churn.encadvisor").transform(new) == advice.transformer.transform(new)).all())
        True
    """
    try:
        transformer = _read(*read_archive(Path(path)))
    except ExportError as error:
        raise ExportError(f"Cannot load {path}: {error}.") from error.__cause__
    transformer.as_new = as_new
    return transformer


def _plan_of(transformer: EncodingTransformer) -> SavedPlan:
    if type(transformer) is not EncodingTransformer:
        raise not_data(transformer)
    check_program(transformer.program_)  # now, and not when the file is needed
    parameters = parameters_of(transformer)
    del parameters["as_new"]  # whoever loads the plan decides
    for role in ("groups", "time"):
        if not is_hashable(parameters[role]):  # one value a row
            parameters |= {role: None, "required": tuple(dict.fromkeys([*parameters["required"], role]))}
    fitted = {name: step for name, step, _ in transformer.steps_}
    steps = tuple(
        SavedStep(name, fitted[name], columns, tuple(output.name for output in fitted[name].outputs_))
        if name in fitted
        else SavedStep(name, step, columns, None)
        for name, step, columns in transformer.transformers_
    )
    return SavedPlan(
        program=transformer.program_,
        steps=steps,
        transformers=parameters.pop("transformers"),
        output=parameters.pop("output"),
        parameters=parameters,
        is_sparse=transformer.sparse_output_,
        set_output=vars(transformer).get("_sklearn_output_config", {}).get("transform"),
        target_name=transformer.target_name_,
        labelled_by_place=transformer.labelled_by_place_,
        training_table=rows.sketched() if (rows := transformer.training_rows_) else None,
        summary=transformer.summary_,
    )


def _blame_a_part(transformer: EncodingTransformer) -> None:
    file = Saving()
    names = [*transformer.program_.schema.columns, *transformer.ignore, transformer.target_name_]
    check_names(names, lambda name: NAME.write(name, file))
    for name, step, _ in transformer.steps_:
        try:
            PARAMETER.write(step, file)
            if any(isinstance(each, Opaque) for each in step.program_.operations):
                raise ExportError("only numbers can be passed through in a file")
            VALUES.write(step.program_.steps[0], file)
        except ValueError as error:
            raise ExportError(f"Cannot save {describe_step(name, step)}: {error}. {_OR_PICKLE}") from None


def _read(document: Any, arrays: bytes) -> EncodingTransformer:
    version = version_of(document)
    try:
        if version == 1:
            from encadvisor.export.format1 import convert

            return _transformer_of(*convert(document, arrays))
        return _transformer_of(content_of(PLAN, document, arrays))
    except ExportError:
        raise
    except Exception as error:  # a malformed value fails in its own way in each constructor
        raise ExportError(DAMAGED) from error


def _transformer_of(plan: SavedPlan, rows: TrainingRows | None = None) -> EncodingTransformer:
    program, table = plan.program, plan.training_table
    check_program(program)
    require(table is None or all(field.column in program.schema.inputs for field, _ in table.fields))
    check_summary(plan.summary, program)
    transformer = built(
        EncodingTransformer, plan.parameters | {"transformers": plan.transformers, "output": plan.output}
    )
    chosen = [(step.name, step.encoder, list(step.columns)) for step in plan.steps]
    transformer.steps_ = [each for each, step in zip(chosen, plan.steps, strict=True) if step.names is not None]
    transformer.restore(chosen, list(_own_programs(plan)), program, rows or table, plan.is_sparse)
    transformer.target_name_, transformer.labelled_by_place_ = plan.target_name, plan.labelled_by_place
    transformer.summary_ = plan.summary
    return transformer.set_output(transform=plan.set_output)


def _own_programs(plan: SavedPlan) -> Iterator[Program]:
    program, start = plan.program, 0
    for position, step in enumerate(step for step in plan.steps if step.names is not None):
        require(isinstance(step.encoder, Encoder))
        names = step.names or ()
        outputs = zip(program.outputs[start : (start := start + len(names))], names, strict=True)
        own = tuple(each if each.name == name else replace(each, name=name) for each, name in outputs)
        yield Program(program.schema.select(step.columns), (program.steps[position],), own)
    require(start in (0, len(program.outputs)))  # with no output of any step, there is a constant

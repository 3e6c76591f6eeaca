"""The encoders that read their values off the additive model."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import ClassVar, Literal

import numpy as np
from threadpoolctl import ThreadpoolController

from encadvisor.arrays import Block
from encadvisor.encoders.base import Learnt, SupervisedEncoder, encoder
from encadvisor.encoders.effects.comparisons import Compared
from encadvisor.encoders.effects.crosses import Combination
from encadvisor.encoders.effects.model import Effect, Fitted, fit_model
from encadvisor.encoders.effects.shapes import Curve, Term
from encadvisor.errors import InputError
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.operations import (
    Constant,
    Grams,
    Operation,
    Values,
    joined,
    summed,
)
from encadvisor.program.outputs import Output
from encadvisor.table import Table

_thread_pools = cache(ThreadpoolController)


@encoder("effects")
class EffectsEncoder(SupervisedEncoder):
    """Each column's own term in one additive model of the target. An unseen level adds nothing beyond what
    its size or spelling says; missing is a level of its own.

    Unlike separate target means, it does not count correlated columns twice. The terms are in log-odds for
    classes, and otherwise in standard deviations of the target, its root or its logarithm, whichever adds up best.

    Parameters:
        terms: How each field enters the model. By default text gives levels, and numbers give curves.
        shown: The columns that get an output. By default all.
        n_crosses: The most combinations of columns to add, chosen by what they explain of the residuals.
            Above 0, up to four differences or ratios of numbers are chosen in the same way.
        cross_size: The most columns in one combination.
        crosses: Give "each" combination an output, give their "sum", or give "none".
        joint: Also give the sum of all terms.
        joint_as: Leave that as a "sum", or turn it into a standardized prediction of the "target".
        joint_weight: Multiplies that sum, which sets its say in a distance.
        step: Round the outputs to multiples of this, so that trees cannot split on noise.
        extrapolate: Continue a number's effect beyond the training rows, if it follows a straight line.
    """

    terms: Sequence[Term] | None = None
    shown: Sequence[Hashable] | None = None
    n_crosses: int = 0
    cross_size: int = 3
    crosses: Literal["each", "sum", "none"] = "each"
    joint: bool = False
    joint_as: Literal["sum", "target"] = "sum"
    joint_weight: float = 1.0
    step: float | None = None
    extrapolate: bool = False

    _stem: ClassVar[str] = "effect"

    def _choose_fields(self, table: Table) -> list[Field]:
        fields = super()._choose_fields(table)
        terms = self.terms or [term for field in fields for term in self._default_terms(field, table)]
        self.terms_ = tuple(term if self.guess else replace(term, field=term.field.without_guesses()) for term in terms)
        return list(dict.fromkeys(term.field for term in self.terms_))

    def _default_terms(self, field: Field, table: Table) -> list[Term]:
        column = field.of(table)
        return [Term(field, "levels" if column.storage == "text" or column.origin.categorical else "curve")]

    def _learn(self, table: Table, training: Training) -> Learnt:
        if self.crosses not in ("each", "sum", "none") or self.cross_size not in (2, 3):
            raise InputError("crosses must be 'each', 'sum' or 'none', and cross_size 2 or 3.")
        if self.joint_as not in ("sum", "target"):
            raise InputError(f"joint_as must be 'sum' or 'target', got {self.joint_as!r}.")
        terms = _keeping_monotone(self.terms_, training.monotone)
        model = (terms, self.n_crosses, self.cross_size)
        # The solver's stopping points depend on rounding, and rounding on the number of threads.
        with _thread_pools().limit(limits=1, user_api="blas"):
            fitted = training.memo(model, lambda: fit_model(terms, table, training, *model[1:]))
        width = training.target.width
        at_fit: dict[Operation, Block] = {each.operation: each.out_of_fold for each in fitted.effects}
        beyond = {each: each.beyond() if self.extrapolate else [] for each in fitted.effects}
        # Such an effect is centred anew in each forward fold, so alone it would mean something else for later rows.
        shown = [each for each in fitted.effects if not (self.joint and _follows_time(each, table, training))]
        sums = [
            (name, columns, summed((term for each in members for term in (each.operation, *beyond[each])), width))
            for name, columns, members in self._sums(shown)
        ]
        if self.joint:
            base = Constant(fitted.base)
            at_fit |= {} if fitted.row_base is None else {base: fitted.row_base}
            joint = self._joint(fitted, base, [term for each in beyond.values() for term in each])
            sums.append(("joint", _columns_of(fitted.effects), joint))
        operation = joined(values for _, _, values in sums)
        if self.step:
            operation = operation.then("divide", self.step).then("add", 0.5).then("floor").then("multiply", self.step)
        if self.joint and self.joint_weight != 1:
            operation = operation.then("multiply", np.repeat([1.0] * (len(sums) - 1) + [self.joint_weight], width))
        outputs = [
            Output(name, columns, direction=int(any(column in training.monotone for column in columns)))
            for stem, columns, _ in sums
            for name in training.target.output_names(stem)
        ]
        return Learnt(operation, outputs, at_fit)

    def _sums(self, effects: list[Effect]) -> Iterator[tuple[str, tuple[Hashable, ...], list[Effect]]]:
        """Each output before the joint prediction: its name, its columns, and the effects that add up to it."""
        crosses = {each: each.shape.name for each in effects if isinstance(each.shape, Combination | Compared)}
        by_column: dict[Hashable, list[Effect]] = {field.column: [] for field in self.fields_}
        for effect in effects:
            if effect not in crosses:
                by_column[effect.shape.columns[0]].append(effect)
        for name, members in by_column.items():
            if self.shown is None or name in self.shown:
                yield f"{Field(name).name}_{self._stem}", (name,), members
        if self.crosses == "each":
            yield from ((name, effect.shape.columns, [effect]) for effect, name in crosses.items())
        elif self.crosses == "sum" and crosses:
            yield "crosses", _columns_of(crosses), list(crosses)

    def _joint(self, fitted: Fitted, base: Constant, beyond: list[Values]) -> Values:
        link, width = fitted.link, base.width
        total = summed([*(each.operation for each in fitted.effects), base], width)
        if self.joint_as == "sum" or link.kind == "rate":  # a model of rates takes the exponential itself
            return summed([total, *beyond], width)
        prediction = link.prediction(summed([total, *beyond], width) if link.kind == "logit" else total)
        if beyond and link.kind != "logit":  # in a straight line, however the link bends
            prediction = summed([prediction, summed(beyond, width).then("multiply", link.slope)], width)
        return prediction.then("subtract", fitted.target_mean).then("divide", fitted.target_spread)


def _keeping_monotone(terms: Sequence[Term], monotone: Mapping[Hashable, int]) -> tuple[Term, ...]:
    """A monotone column has one term, its first curve."""
    curves = {term.field.column: term for term in reversed(terms) if term.shape == "curve"}
    return tuple(term for term in terms if term.field.column not in monotone or curves.get(term.field.column) == term)


def _follows_time(effect: Effect, table: Table, training: Training) -> bool:
    return isinstance(effect.shape, Curve) and training.follows_time(effect.shape.field.of(table).numbers)


def _columns_of(effects: Iterable[Effect]) -> tuple[Hashable, ...]:
    return tuple(dict.fromkeys(column for effect in effects for column in effect.shape.columns))


@encoder("joint")
class JointEncoder(EffectsEncoder):
    """The additive model's whole prediction, as one output. Unseen levels add nothing; missing is a level."""

    shown: Sequence[Hashable] | None = ()
    n_crosses: int = 20
    crosses: Literal["each", "sum", "none"] = "none"
    joint: bool = True


@encoder("string_target")
class StringTargetEncoder(EffectsEncoder):
    """The target as predicted from a level and its character n-grams. An unseen level is judged by its
    spelling; missing is a level of its own.
    """

    operations: ClassVar[tuple[type[Operation], ...]] = (Grams,)
    _stem: ClassVar[str] = "string_target"

    def _default_terms(self, field: Field, table: Table) -> list[Term]:
        return [Term(field, "levels"), Term(field, "text")]

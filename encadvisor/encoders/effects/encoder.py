"""The encoders that read their values off the additive model."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache
from typing import ClassVar, Literal

import numpy as np
from threadpoolctl import ThreadpoolController

from encadvisor.arrays import Array, Block
from encadvisor.encoders.base import SupervisedEncoder, encoder
from encadvisor.encoders.blocks import Output, dense
from encadvisor.encoders.effects.crosses import Cross
from encadvisor.encoders.effects.model import Effect, fit_model
from encadvisor.encoders.effects.shapes import Term
from encadvisor.errors import InputError
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.table import Table

Sum = tuple[str, tuple[Hashable, ...], list[int]]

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
        cross_size: The most columns in one combination.
        crosses: Give "each" combination an output, give their "sum", or give "none".
        joint: Also give the sum of all terms.
        joint_as: Leave that as a "sum", or turn it into a standardized prediction of the "target".
        joint_weight: Multiplies that sum, which sets its say in a distance.
        step: Round the outputs to multiples of this, so that trees cannot split on noise.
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

    _stem: ClassVar[str] = "effect"

    def _choose_fields(self, table: Table) -> list[Field]:
        fields = super()._choose_fields(table)
        terms = self.terms or [term for field in fields for term in self._default_terms(field, table)]
        self.terms_ = tuple(term if self.guess else replace(term, field=term.field.without_guesses()) for term in terms)
        return list(dict.fromkeys(term.field for term in self.terms_))

    def _default_terms(self, field: Field, table: Table) -> list[Term]:
        column = field.of(table)
        return [Term(field, "levels" if column.storage == "text" or column.origin.categorical else "curve")]

    def _learn(self, table: Table, training: Training) -> tuple[Block, list[Output]]:
        if self.crosses not in ("each", "sum", "none") or self.cross_size not in (2, 3):
            raise InputError("crosses must be 'each', 'sum' or 'none', and cross_size 2 or 3.")
        if self.joint_as not in ("sum", "target"):
            raise InputError(f"joint_as must be 'sum' or 'target', got {self.joint_as!r}.")
        model = (self.terms_, self.n_crosses, self.cross_size)
        # The solver's stopping points depend on rounding, and rounding on the number of threads.
        with _thread_pools().limit(limits=1, user_api="blas"):
            fitted = training.memo(model, lambda: fit_model(self.terms_, table, training, *model[1:]))
        self.effects_ = fitted.effects
        self.link_, self.base_ = fitted.link, fitted.base
        self.target_mean_, self.target_spread_ = fitted.target_mean, fitted.target_spread
        self.width_ = training.target.width
        sums = self._choose_sums(fitted.effects)
        self.sums_ = [members for _, _, members in sums]
        outputs = [Output(name, columns) for stem, columns, _ in sums for name in training.target.output_names(stem)]
        return self._add_up(fitted.out_of_fold.__getitem__, table.n_rows, fitted.row_base), outputs

    def _choose_sums(self, effects: list[Effect]) -> list[Sum]:
        """Each output's name, its columns, and the effects that add up to it."""

        def together(name: str, members: list[int]) -> Sum:
            return name, tuple(dict.fromkeys(column for k in members for column in effects[k].shape.columns)), members

        crosses = {k: each.shape.name for k, each in enumerate(effects) if isinstance(each.shape, Cross)}
        by_column: dict[Hashable, list[int]] = {name: [] for name in self.columns_read}
        for k, effect in enumerate(effects):
            if k not in crosses:
                by_column[effect.shape.columns[0]].append(k)
        shown = by_column if self.shown is None else set(self.shown)
        sums: list[Sum] = [
            (f"{Field(name).name}_{self._stem}", (name,), members)
            for name, members in by_column.items()
            if name in shown
        ]
        if self.crosses == "each":
            sums += [together(name, [k]) for k, name in crosses.items()]
        elif self.crosses == "sum" and crosses:
            sums.append(together("crosses", list(crosses)))
        return [*sums, together("joint", list(range(len(effects))))] if self.joint else sums

    def _encode(self, table: Table) -> Block:
        return self._add_up(lambda k: self.effects_[k].apply(table), table.n_rows, self.base_)

    def _add_up(self, effect: Callable[[int], Array], n_rows: int, base: Array) -> Array:
        totals = np.zeros((len(self.sums_), n_rows, self.width_))
        feeds: dict[int, list[int]] = {}
        for output, members in enumerate(self.sums_):
            for k in members:
                feeds.setdefault(k, []).append(output)
        for k, outputs in feeds.items():
            values = effect(k)
            for output in outputs:
                totals[output] += values
        if self.joint:
            totals[-1] += base
            if self.joint_as == "target":
                totals[-1] = (self.link_.predict(totals[-1]) - self.target_mean_) / self.target_spread_
        if self.step:
            totals = np.floor(totals / self.step + 0.5) * self.step
        if self.joint:
            totals[-1] *= self.joint_weight
        return dense(list(totals), n_rows)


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

    portable: ClassVar[bool] = False
    _stem: ClassVar[str] = "string_target"

    def _default_terms(self, field: Field, table: Table) -> list[Term]:
        return [Term(field, "levels"), Term(field, "text")]

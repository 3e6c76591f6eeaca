"""What a plan does, in two sentences for a reader who has never used the library."""

from collections import Counter
from typing import TYPE_CHECKING

from encadvisor.explain import DROPPED, SHARED, gives, listed
from encadvisor.report.numbers import counted

if TYPE_CHECKING:
    from encadvisor.advice import Advice

_MOST_WAYS = 3


def what_it_does(advice: Advice) -> str:
    used = [each.encoders for each in advice.columns.values() if each.encoders != DROPPED]
    if not used:
        return "It uses none of your columns. Every row gets the same prediction."
    n_all, n_inputs = len(advice.columns), len(advice.transformer.outputs_)
    which = f"your {counted(n_all, 'column')}"
    if len(used) < n_all:
        which = f"{len(used):,} of {which}"
    rest = ", and leaves out the rest" * (len(used) < n_all)
    return f"It turns {which} into {counted(n_inputs, 'input')} for the model{rest}. {_inputs(used, n_inputs)}"


def _inputs(used: list[tuple[str, ...]], n_inputs: int) -> str:
    uses = Counter(encoder for encoders in used for encoder in encoders)
    own = [(encoder, count) for encoder, count in uses.most_common() if encoder not in SHARED]
    ways = [f"{gives(encoder)} (for {counted(count, 'column')})" for encoder, count in own[:_MOST_WAYS]]
    if uses["cross"]:
        ways.append("combinations of columns that say more together")
    if uses["joint"]:
        ways.append(f"a first guess at the target from {counted(uses['joint'], 'column')}")
    if n_inputs == 1:
        return f"That input is {ways[0]}."
    return f"The inputs {'mainly ' * (len(own) > _MOST_WAYS)}hold {listed(ways)}."

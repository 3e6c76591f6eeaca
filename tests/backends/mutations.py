"""Well-formed texts, and random changes to them."""

from collections.abc import Sequence
from random import Random

import pandas as pd

N_MUTATIONS = 400


def mutations(texts: Sequence[str], extra: str = "") -> pd.DataFrame:
    random, alphabet = Random(0), [*"".join(texts), *extra, "", "", ""]
    mutated = []
    for _ in range(N_MUTATIONS):
        letters = list(random.choice(texts))
        for _ in range(random.randint(1, 3)):
            place = random.randint(0, len(letters))
            letters[place : place + random.randint(0, 1)] = random.choice(alphabet)
        mutated.append("".join(letters))
    return pd.DataFrame({"c": [*texts, *mutated, "", " ", "9" * 400, None]})

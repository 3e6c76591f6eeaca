import numpy as np
import pandas as pd
import pytest

from encadvisor import Advice, advise
from encadvisor.demo import demo_table


@pytest.fixture(scope="session")
def customers() -> pd.DataFrame:
    return demo_table(600)


@pytest.fixture(scope="session")
def advice(customers: pd.DataFrame) -> Advice:
    return advise(customers, "churned", "linear", n_trials=8, progress=False)


@pytest.fixture(scope="session")
def awkward_texts() -> list[str]:
    return [
        "</script><script>window.ran = 1</script>",
        '"><img src=x onerror="window.ran = 1">',
        "</svg>{{ 7 * 7 }} &amp; 'q'",
        "北京市 🙂",
        "مدينة الرياض",
        "W" * 300,
    ]


@pytest.fixture(scope="session")
def awkward_advice(awkward_texts: list[str]) -> Advice:
    """Markup, other writing systems and a very long word, as column names, levels, an order and classes."""
    random = np.random.default_rng(0)
    *features, target = awkward_texts
    table = pd.DataFrame({name: random.choice(awkward_texts, 240) for name in awkward_texts})
    table[features[0] + "W" * 200] = table[target]
    return advise(table, target, "tree", columns={features[0]: awkward_texts}, n_trials=0, progress=False)

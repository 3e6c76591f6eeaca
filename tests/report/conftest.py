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
def awkward_table(awkward_texts: list[str]) -> pd.DataFrame:
    """Markup, other writing systems and a very long word, as column names, levels and classes."""
    random = np.random.default_rng(0)
    table = pd.DataFrame({name: random.choice(awkward_texts, 240) for name in awkward_texts})
    table[awkward_texts[0] + "W" * 200] = table[awkward_texts[-1]]
    return table


@pytest.fixture(scope="session")
def awkward_advice(awkward_table: pd.DataFrame, awkward_texts: list[str]) -> Advice:
    order = {awkward_texts[0]: awkward_texts}
    return advise(awkward_table, awkward_texts[-1], "tree", columns=order, n_trials=0, progress=False)

import pytest
from advise.tools import POOR_RULES


@pytest.fixture
def poor_rules(tmp_path):
    path = tmp_path / "poor.toml"
    path.write_text(POOR_RULES)
    return path
